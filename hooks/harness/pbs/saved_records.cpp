#include "hooks/harness/pbs/saved_records.h"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "core/text/ascii.h"
#include "core/text/lines.h"
#include "hooks/harness/frame/input.h"
#include "hooks/harness/snapshot/limits.h"
#include "hooks/harness/text/json_syntax.h"
#include "hooks/pbs/server/values.h"

namespace runorder::harness {
namespace {

namespace json = simdjson::ondemand;

// As libpbs would give it. Empty for lists and null.
std::string text_of(json::value value) {
  switch (value.type()) {
    case json::json_type::string:
      return std::string(value.get_string().value());
    case json::json_type::boolean:
      return value.get_bool().value() ? "True" : "False";
    case json::json_type::number: {
      const std::string_view digits = ascii::trim(value.raw_json_token());
      // Large integers are printed as 1.79905956472714e+15.
      if (digits.find_first_of(".eE") == std::string_view::npos) return std::string(digits);
      const double number = value.get_double();
      return number == std::floor(number) ? fmt::format("{:.0f}", number) : std::string(digits);
    }
    default:
      return {};
  }
}

// Users' own text is large and of no use to us, and some releases of PBS escape it wrongly.
bool is_skipped(const json::raw_json_string& key) {
  constexpr std::array<std::string_view, 7> skipped{
      "Variable_List", "Submit_arguments", "argument_list", "Job_Name",
      "Error_Path",    "Output_Path",      "comment"};
  return std::ranges::any_of(skipped,
                             [&](std::string_view name) { return key.unsafe_is_equal(name); });
}

void read_attributes(json::object object, pbs::Record& record) {
  record.attributes.clear();
  for (json::field field : object) {
    if (is_skipped(field.key())) continue;
    const std::string name(field.unescaped_key().value());
    json::value value = field.value();
    if (value.type() != json::json_type::object) {
      record.attributes.push_back({name, "", text_of(value)});
      continue;
    }
    for (json::field inner : value.get_object()) {
      const std::string resource(inner.unescaped_key().value());
      record.attributes.push_back({name, resource, text_of(inner.value())});
    }
  }
}

std::runtime_error wrong_file(const std::string& path, const SavedOutput& output,
                              std::string_view cause) {
  return std::runtime_error(
      fmt::format("{}: {}; it should be the output of `{}`", path, cause, output.command));
}

std::optional<std::int64_t> read_document(const std::string& text, const std::string& name,
                                          const SavedOutput& output,
                                          const pbs::RecordVisitor& visit) {
  json::parser parser;
  json::document document = parser.iterate(text.data(), text.size(), text.capacity());
  std::optional<std::int64_t> timestamp;
  bool is_from_pbs = false;
  pbs::Record record;
  for (json::field field : document.get_object()) {
    const std::string_view key = field.unescaped_key();
    if (key == "timestamp") timestamp = pbs::parse_integer(text_of(field.value()));
    for (const SavedOutput& other : {saved_jobs, saved_queues, saved_nodes, saved_server}) {
      if (key != other.list || key == output.list) continue;
      throw wrong_file(name, output, fmt::format("this is from `{}`", other.command));
    }
    // With no jobs, qstat prints no list.
    is_from_pbs = is_from_pbs || key == output.list || key == "pbs_version";
    if (key != output.list) continue;
    for (json::field entry : field.value().get_object()) {
      record.name = entry.unescaped_key().value();
      read_attributes(entry.value().get_object(), record);
      visit(record);
    }
  }
  if (!is_from_pbs) throw wrong_file(name, output, fmt::format("it has no \"{}\"", output.list));
  if (document.current_location().error() == simdjson::SUCCESS) {
    throw wrong_file(name, output, "more follows the end of the JSON");
  }
  if (timestamp && (*timestamp < 0 || *timestamp > most::time)) {
    throw wrong_file(name, output, "its timestamp is not in epoch seconds");
  }
  return timestamp;
}

}  // namespace

std::optional<std::int64_t> read_saved_records(const std::string& path, const SavedOutput& output,
                                               const pbs::RecordVisitor& visit) {
  const std::string text = read_input(path, most::file_bytes);
  const std::string name = input_name(path);
  try {
    return read_document(text, name, output, visit);
  } catch (const simdjson::simdjson_error& error) {
    if (error.error() == simdjson::UTF8_ERROR) {
      throw std::runtime_error(fmt::format(
          "{}: it is not UTF-8; convert it, for example with `iconv -c -t UTF-8`", name));
    }
    const std::optional<JsonSyntaxError> syntax = find_json_syntax_error(text);
    if (!syntax) throw wrong_file(name, output, "a value is of the wrong type");
    throw wrong_file(fmt::format("{}:{}", name, line_number_at(text, syntax->offset)), output,
                     syntax->cause);
  }
}

}  // namespace runorder::harness
