#include "tests/pbs/stand_in/state.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <nlohmann/json.hpp>

namespace runorder::stand_in {
namespace {

std::string state_path() {
  const char* folder = std::getenv("RUNORDER_STAND_IN");
  if (folder == nullptr) throw std::runtime_error("RUNORDER_STAND_IN is not set");
  return std::string(folder) + "/state";
}

}  // namespace

State load_state() {
  State state;
  std::ifstream file(state_path());
  std::size_t count = 0;
  for (std::string kind, name; file >> kind >> std::quoted(name) >> count;) {
    pbs::Record& record = state[kind].emplace_back(pbs::Record{name, {count, pbs::Attribute{}}});
    for (auto& [attribute, resource, value] : record.attributes) {
      file >> attribute >> std::quoted(resource) >> std::quoted(value);
    }
  }
  return state;
}

void save_state(const State& state) {
  std::ofstream file(state_path());
  for (const auto& [kind, records] : state) {
    for (const pbs::Record& record : records) {
      file << kind << ' ' << std::quoted(record.name) << ' ' << record.attributes.size();
      for (const auto& [name, resource, value] : record.attributes) {
        file << ' ' << name << ' ' << std::quoted(resource) << ' ' << std::quoted(value);
      }
      file << '\n';
    }
  }
}

Records read_capture(const std::string& path) {
  Records records;
  for (const nlohmann::json& reply : nlohmann::json::parse(std::ifstream(path))) {
    pbs::Record& record = records.emplace_back(pbs::Record{.name = reply.at("name")});
    for (const nlohmann::json& attribute : reply.at("attribs")) {
      const nlohmann::json& resource = attribute.at("resource");
      record.attributes.push_back(
          {attribute.at("name"), resource.is_null() ? "" : resource, attribute.at("value")});
    }
  }
  return records;
}

pbs::Record* find(Records& records, std::string_view name) {
  const auto found = std::ranges::find(records, name, &pbs::Record::name);
  return found == records.end() ? nullptr : &*found;
}

void set(pbs::Record& record, const pbs::Attribute& attribute) {
  const auto found = std::ranges::find_if(record.attributes, [&](const pbs::Attribute& other) {
    return other.name == attribute.name && other.resource == attribute.resource;
  });
  if (found == record.attributes.end()) {
    if (!attribute.value.empty()) record.attributes.push_back(attribute);
  } else if (attribute.value.empty()) {
    record.attributes.erase(found);
  } else {
    *found = attribute;
  }
}

}  // namespace runorder::stand_in
