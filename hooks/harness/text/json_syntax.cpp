#include "hooks/harness/text/json_syntax.h"

#include <nlohmann/json.hpp>

namespace runorder::harness {
namespace {

using Json = nlohmann::json;

struct ErrorFinder : nlohmann::json_sax<Json> {
  bool null() override { return true; }
  bool boolean(bool) override { return true; }
  bool number_integer(number_integer_t) override { return true; }
  bool number_unsigned(number_unsigned_t) override { return true; }
  bool number_float(number_float_t, const string_t&) override { return true; }
  bool string(string_t&) override { return true; }
  bool binary(binary_t&) override { return true; }
  bool start_object(std::size_t) override { return true; }
  bool key(string_t&) override { return true; }
  bool end_object() override { return true; }
  bool start_array(std::size_t) override { return true; }
  bool end_array() override { return true; }

  bool parse_error(std::size_t bytes_read, const std::string& token,
                   const Json::exception& error) override {
    // "[json.exception.parse_error.101] parse error at ... - CAUSE; last read: 'TOKEN'"
    std::string cause = error.what();
    const std::size_t dash = cause.find(" - ");
    cause.erase(0, dash != std::string::npos ? dash + 3 : cause.find(' ') + 1);
    constexpr std::size_t longest_token = 40;
    if (token.size() > longest_token && cause.find(token) != std::string::npos) {
      cause.replace(cause.find(token), token.size() - longest_token, "...");
    }
    found = {bytes_read - 1, cause};
    return false;
  }

  std::optional<JsonSyntaxError> found;
};

}  // namespace

std::optional<JsonSyntaxError> find_json_syntax_error(std::string_view text) {
  ErrorFinder finder;
  Json::sax_parse(text.begin(), text.end(), &finder);
  return finder.found;
}

}  // namespace runorder::harness
