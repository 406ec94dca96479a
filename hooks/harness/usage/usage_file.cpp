#include "hooks/harness/usage/usage_file.h"

#include <fmt/core.h>
#include <simdjson.h>

#include <boost/algorithm/hex.hpp>
#include <set>
#include <stdexcept>
#include <utility>

#include "core/text/ascii.h"
#include "core/text/lines.h"
#include "core/text/utf8.h"
#include "hooks/harness/text/json_syntax.h"
#include "hooks/harness/text/json_writer.h"

namespace runorder::harness {
namespace {

[[noreturn]] void refuse_json(std::string_view text, const std::string& name,
                              simdjson::error_code code) {
  if (const auto error = find_json_syntax_error(text)) {
    const auto line = line_number_at(text, error->offset);
    throw std::runtime_error(fmt::format("{}:{}: {}", name, line, error->cause));
  }
  throw std::runtime_error(fmt::format("{}: {}", name, simdjson::error_message(code)));
}

UsageEntry read_entry(simdjson::dom::element row, std::size_t number, const std::string& name) {
  const auto text_of = [&](const char* key) {
    std::string_view text;
    if (row[key].get(text) != simdjson::SUCCESS || text.empty()) {
      throw std::runtime_error(
          fmt::format("{}: share number {} needs \"{}\", as text", name, number, key));
    }
    return std::string(text);
  };
  const bool is_in_hex = row["name_hex"].error() == simdjson::SUCCESS;
  UsageEntry entry{text_of("policy"), text_of(is_in_hex ? "name_hex" : "name")};
  try {
    if (is_in_hex) entry.share = boost::algorithm::unhex(entry.share);
  } catch (const boost::algorithm::hex_decode_error&) {
    throw std::runtime_error(fmt::format(
        R"({}: share number {} needs "name_hex" as pairs of hexadecimal digits)", name, number));
  }
  if (row["history"].get(entry.history) != simdjson::SUCCESS || entry.history < 0 ||
      entry.history > largest_usage) {
    throw std::runtime_error(
        fmt::format(R"({}: share "{}" needs "history", as a number from 0 to {})", name,
                    entry.share, largest_usage));
  }
  return entry;
}

void check_names(const UsageFile& file, const std::string& name) {
  std::set<std::pair<std::string_view, std::string_view>> seen;
  for (const UsageEntry& entry : file.entries) {
    if ((entry.policy + entry.share).find('\0') != std::string::npos) {
      throw std::runtime_error(fmt::format("{}: a name has a NUL character; remove it", name));
    }
    if (!seen.emplace(entry.policy, entry.share).second) {
      throw std::runtime_error(
          fmt::format("{}: share \"{}\" is there twice; keep one", name, entry.share));
    }
  }
}

UsageFile read_exported_usage(std::string_view text, const std::string& name) {
  simdjson::dom::parser parser;
  simdjson::dom::element document;
  if (const auto error = parser.parse(text.data(), text.size()).get(document)) {
    refuse_json(text, name, error);
  }
  simdjson::dom::array rows;
  if (document["shares"].get(rows) != simdjson::SUCCESS) {
    throw std::runtime_error(
        name + ": it has no list \"shares\"; give what `runorder usage export` printed");
  }
  UsageFile file;
  for (const simdjson::dom::element row : rows) {
    file.entries.push_back(read_entry(row, file.entries.size() + 1, name));
  }
  if (simdjson::dom::array policies; document["policies"].get(policies) == simdjson::SUCCESS) {
    for (const simdjson::dom::element policy : policies) {
      if (policy.is_string()) file.policies.emplace_back(policy.get_string().value());
    }
  }
  if (std::int64_t time = 0; document["now"].get(time) == simdjson::SUCCESS && time >= 0) {
    file.time = time;
  }
  return file;
}

}  // namespace

void write_exported_usage(const UsageFile& file, std::ostream& out) {
  JsonWriter json(out);
  json.begin_object().field("now", file.time).key("policies").begin_array();
  for (const std::string& policy : file.policies) json.value(policy);
  json.end_array().key("shares").begin_array();
  for (const UsageEntry& entry : file.entries) {
    json.begin_object().field("policy", entry.policy).field("name", entry.share);
    // JSON has no way to write such a name.
    if (!utf8::is_valid(entry.share)) json.field("name_hex", boost::algorithm::hex(entry.share));
    json.field("history", entry.history).end_object();
  }
  json.end_array().end_object();
}

UsageFile read_usage_file(std::string_view text, const std::string& name) {
  const bool is_json = ascii::trim(text).starts_with('{');
  UsageFile file = is_json ? read_exported_usage(text, name) : read_pbsfs(text, name);
  check_names(file, name);
  return file;
}

}  // namespace runorder::harness
