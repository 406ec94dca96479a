#include "plugin/config/file/value.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <libconfig.h++>

#include "core/text/ascii.h"
#include "core/text/quote.h"
#include "plugin/config/config_error.h"

namespace runorder::config {

using libconfig::Setting;

std::string number_text(double number) {
  std::array<char, 64> text{};
  const bool is_ordinary = std::abs(number) > 1e-9 && std::abs(number) < 1e18;
  const auto format = is_ordinary ? std::chars_format::fixed : std::chars_format::general;
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number, format).ptr};
}

bool Value::is_group() const { return setting_->isGroup(); }

bool Value::is_text() const { return setting_->getType() == Setting::TypeString; }

std::string_view Value::key() const {
  const char* name = setting_->getName();
  return name == nullptr ? "" : name;
}

std::size_t Value::line() const { return setting_->getSourceLine(); }

std::string Value::place() const { return place_in(*path_, line()); }

std::vector<Value> Value::children() const {
  std::vector<Value> result;
  result.reserve(setting_->getLength());
  for (int index = 0; index < setting_->getLength(); ++index) {
    result.emplace_back((*setting_)[index], *path_);
  }
  return result;
}

std::string Value::written() const {  // NOLINT(misc-no-recursion): the file's nesting is limited
  switch (setting_->getType()) {
    case Setting::TypeBoolean:
      return static_cast<bool>(*setting_) ? "true" : "false";
    case Setting::TypeInt64:
      return std::to_string(static_cast<long long>(*setting_));
    case Setting::TypeFloat:
      return number_text(static_cast<double>(*setting_));
    case Setting::TypeString:
      return quote(setting_->c_str());
    default:
      break;
  }
  std::string inside;
  for (const Value& child : children()) {
    if (is_group()) {
      inside.append(child.key()).append(" = ").append(child.written()).append("; ");
    } else {
      inside.append(inside.empty() ? "" : ", ").append(child.written());
    }
  }
  if (is_group()) {
    return "{ " + inside + "}";
  }
  return inside.starts_with('{') ? "(" + inside + ")" : "[" + inside + "]";
}

// Such as `weight_factor`, `round_robin.prime` or `an entry of sort_keys`.
std::string Value::label() const {  // NOLINT(misc-no-recursion): the file's nesting is limited
  if (setting_->isRoot()) {
    return "the file";
  }
  const Value parent(setting_->getParent(), *path_);
  if (key().empty()) {
    return "an entry of " + parent.label();
  }
  return (parent.key().empty() ? "" : parent.label() + ".") + std::string(key());
}

void Value::fail(const std::string& cause, std::string_view remedy) const {
  throw ConfigError(place() + cause + "; " + std::string(remedy));
}

void Value::refuse(std::string_view remedy) const {
  std::string shown = is_group() ? "a group" : "a list";
  if (!setting_->isAggregate()) {
    shown = is_text() ? excerpt(setting_->c_str()) : written();
  }
  fail(label() + " is " + shown, remedy);
}

bool Value::boolean() const {
  if (setting_->getType() != Setting::TypeBoolean) {
    refuse("write true or false, without quotes");
  }
  return static_cast<bool>(*setting_);
}

std::int64_t Value::integer(std::int64_t least, std::int64_t most) const {
  const bool is_integer = setting_->getType() == Setting::TypeInt64;
  if (is_integer) {
    if (const auto value = static_cast<long long>(*setting_); value >= least && value <= most) {
      return value;
    }
  }
  refuse("write a whole number from " + std::to_string(least) + " to " + std::to_string(most) +
         (is_integer ? "" : ", in digits alone"));
}

double Value::number(double least, double most) const {
  if (setting_->isNumber()) {
    const double value = setting_->getType() == Setting::TypeFloat
                             ? static_cast<double>(*setting_)
                             : static_cast<double>(static_cast<long long>(*setting_));
    if (value >= least && value <= most) {
      return value;
    }
  }
  refuse("write a number from " + number_text(least) + " to " + number_text(most) +
         (is_text() ? ", without quotes" : ""));
}

std::string_view Value::text() const {
  if (!is_text()) {
    refuse("write one text in double quotes");
  }
  return setting_->c_str();
}

std::string_view Value::name(std::size_t most_bytes) const {
  const std::string_view result = text();
  if (result.empty() || result.size() > most_bytes) {
    refuse("give it 1 to " + std::to_string(most_bytes) + " bytes");
  }
  if (std::ranges::any_of(result, ascii::is_control)) {
    refuse("remove the control character");
  }
  if (result.front() == ' ' || result.back() == ' ') {
    refuse("remove the space next to the quote");
  }
  return result;
}

std::size_t Value::choice(Choices choices) const {
  const std::string word = is_text() ? ascii::to_lower(text()) : "";
  const auto chosen = std::ranges::find(choices, word);
  if (chosen == choices.end()) {
    refuse(remedy_for_unknown(word, choices));
  }
  return chosen - choices.begin();
}

std::vector<Value> Value::list(std::size_t most_entries) const {
  if (!setting_->isList()) {
    return {*this};
  }
  if (static_cast<std::size_t>(setting_->getLength()) > most_entries) {
    fail(label() + " has " + std::to_string(setting_->getLength()) + " entries",
         "the limit is " + std::to_string(most_entries));
  }
  return children();
}

Value Value::entry(std::size_t index) const {
  return setting_->isList() ? Value((*setting_)[static_cast<int>(index)], *path_) : *this;
}

std::vector<Value> Value::members() const {
  if (!is_group()) {
    refuse("write a group: { key = value; }");
  }
  return children();
}

std::optional<Value> Value::find(std::string_view key) const {
  for (int index = 0; index < setting_->getLength(); ++index) {
    if (const Value member((*setting_)[index], *path_); member.key() == key) {
      return member;
    }
  }
  return std::nullopt;
}

Value Value::at(std::string_view key) const {
  const auto member = find(key);
  if (!member) {
    fail(label() + " has no " + quote(key), "add " + std::string(key) + " = ...;");
  }
  return *member;
}

}  // namespace runorder::config
