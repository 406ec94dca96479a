#pragma once

#include <fmt/format.h>
#include <simdjson.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "hooks/harness/snapshot/limits.h"

namespace runorder::harness {

// What is wrong, and where in the text.
class BadValue : public std::runtime_error {
 public:
  BadValue(const char* where, const std::string& message)
      : std::runtime_error(message), where_(where) {}

  const char* where() const { return where_; }

 private:
  const char* where_;
};

struct Timestamp {
  std::int64_t seconds = 0;
  std::uint32_t microseconds = 0;
};

// A named value that the parser has reached. Each getter throws BadValue unless the value is of its
// kind and in range. Texts are valid as long as the parser and its input are.
class JsonField {
 public:
  JsonField(std::string_view key, simdjson::ondemand::value value)
      : key_(key), value_(value), token_(value_.raw_json_token()) {
    while (!token_.empty() && static_cast<unsigned char>(token_.back()) <= ' ') {
      token_.remove_suffix(1);
    }
  }

  std::string_view key() const { return key_; }
  const char* where() const { return token_.data(); }
  bool is_null() const { return token_ == "null"; }

  bool flag() const {
    if (token_ != "true" && token_ != "false") refuse("true or false");
    return token_ == "true";
  }

  std::int64_t integer(std::int64_t min, std::int64_t max) {
    std::int64_t whole = 0;
    if (value_.get_int64().get(whole) == simdjson::SUCCESS) {
      if (whole >= min && whole <= max) return whole;
    } else if (const double real = real_or_nan(); real == std::floor(real) &&
                                                  real >= static_cast<double>(min) &&
                                                  real <= static_cast<double>(max)) {
      return static_cast<std::int64_t>(real);
    }
    refuse(fmt::format("a whole number from {} to {}", min, max));
  }

  double number(double min, double max) {
    const double real = real_or_nan();
    if (real >= min && real <= max) return real;
    refuse(fmt::format("a number from {:g} to {:g}", min, max));
  }

  Timestamp time() {
    const double real = real_or_nan();
    if (real >= 0 && real <= static_cast<double>(most::time)) {
      const auto seconds = static_cast<std::int64_t>(real);
      const double fraction = real - static_cast<double>(seconds);
      return {seconds, static_cast<std::uint32_t>(std::min(std::rint(fraction * 1e6), 999'999.0))};
    }
    refuse(fmt::format("a time in epoch seconds, from 0 to {}", most::time));
  }

  std::string_view text() {
    if (!token_.starts_with('"')) refuse("a text in quotes");
    // Unescaping copies, which for all the texts of a file would take as much memory again.
    const bool has_escapes = token_.find('\\') != std::string_view::npos;
    return checked_name(has_escapes ? value_.get_string().value()
                                    : token_.substr(1, token_.size() - 2));
  }

  std::string_view key_as_name() const { return checked_name(key_); }

  template <typename Visit>
  void for_each_element(std::string_view element_name, Visit visit) {
    if (token_ != "[") refuse("a list in [ ]");
    for (auto element : value_.get_array()) visit(JsonField(element_name, element.value()));
  }

  template <typename Visit>
  void for_each_member(Visit visit) {
    if (token_ != "{") refuse("an object in { }");
    for (auto entry : value_.get_object()) {
      simdjson::ondemand::field member;
      if (const auto error = std::move(entry).get(member)) throw simdjson::simdjson_error(error);
      const std::string_view key = key_of(member);
      visit(JsonField(key, member.value()));
    }
  }

  [[noreturn]] void refuse(std::string_view expected) const {
    fail(fmt::format("{} must be {}, not {}", shortened(key_), expected, shown()));
  }

  [[noreturn]] void fail(const std::string& message) const { throw BadValue(where(), message); }

  static std::string shortened(std::string_view text) {
    constexpr std::size_t longest = 60;
    return text.size() <= longest ? std::string(text) : fmt::format("{:.{}}...", text, longest);
  }

 private:
  static std::string_view key_of(simdjson::ondemand::field& member) {
    const char* begin = member.key().raw();
    const char* end = begin;
    while (*end != '"' && *end != '\\') ++end;
    return *end == '"' ? std::string_view(begin, end) : member.unescaped_key().value();
  }

  double real_or_nan() {
    double real = 0;
    return value_.get_double().get(real) == simdjson::SUCCESS ? real : std::nan("");
  }

  std::string_view checked_name(std::string_view name) const {
    if (name.size() > most::name_bytes || name.find('\0') != std::string_view::npos) {
      fail(fmt::format("\"{}\" is no name: it must have at most {} bytes, and no NUL",
                       shortened(name.substr(0, name.find('\0'))), most::name_bytes));
    }
    return name;
  }

  std::string shown() const {
    if (token_ == "[") return "a list";
    if (token_ == "{") return "an object";
    return shortened(token_);
  }

  std::string_view key_;
  simdjson::ondemand::value value_;
  std::string_view token_;
};

// How to read one key of an object into a Target.
template <typename Target>
struct KeyRule {
  std::string_view key;
  void (*read)(JsonField& field, Target& target);
};

// Reads an object's members by a table of rules. A null member is absent; an unknown or repeated
// key is refused.
template <typename Target, std::size_t count>
class MemberReader {
 public:
  MemberReader(const std::array<KeyRule<Target>, count>& rules, Target& target)
      : rules_(rules), target_(target) {}

  void operator()(JsonField field) {
    // Keys tend to come in the table's order, so the search goes on from the last one.
    for (std::size_t tried = 0; rules_[rule_].key != field.key(); ++tried) {
      if (tried == count) refuse_unknown(field);
      rule_ = rule_ + 1 == count ? 0 : rule_ + 1;
    }
    if (std::exchange(seen_[rule_], true))
      field.fail(fmt::format("{} is given twice", field.key()));
    if (!field.is_null()) rules_[rule_].read(field, target_);
  }

 private:
  [[noreturn]] void refuse_unknown(const JsonField& field) const {
    std::string known;
    for (const KeyRule<Target>& rule : rules_) known.append(known.empty() ? "" : ", ") += rule.key;
    field.fail(fmt::format("unknown key \"{}\"; the keys here are {}",
                           JsonField::shortened(field.key()), known));
  }

  const std::array<KeyRule<Target>, count>& rules_;
  Target& target_;
  std::array<bool, count> seen_{};
  std::size_t rule_ = 0;
};

}  // namespace runorder::harness
