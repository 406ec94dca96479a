#include "plugin/config/keys/variables.h"

#include <algorithm>

#include "core/formula/operations.h"
#include "core/model/limits.h"
#include "core/text/ascii.h"
#include "core/text/quote.h"
#include "plugin/config/keys/key_table.h"

namespace runorder::config {
namespace {

Variable known_variable(const Value& value, std::string_view name, const Config& config) {
  if (const auto variable = find_variable(name, config.site_resources)) {
    return *variable;
  }
  std::vector<std::string_view> known = names_in(field_names);
  known.insert(known.end(), config.site_resources.begin(), config.site_resources.end());
  value.fail("unknown variable " + excerpt(name),
             closest_choice(name, known)
                 ? remedy_for_unknown(name, known)
                 : "add it to site_resources, or " + remedy_for_unknown(name, known));
}

void require_tree_for(Variable variable, const Value& value, const Config& config) {
  const auto is_tree = [](const PolicyConfig& policy) {
    return std::holds_alternative<TreePolicyConfig>(policy.kind);
  };
  if (needs_share_tree(variable.field) && std::ranges::none_of(config.policies, is_tree)) {
    value.fail(quote(name_of(variable, {})) + " comes from a share tree, and there is none",
               "add a policy with kind = \"tree\"");
  }
}

Expression read_expression(const Value& value, const Config& config) {
  Expression expression;
  try {
    expression.formula = Formula(value.text());
  } catch (const FormulaError& fault) {
    value.refuse(fault.what());
  }
  for (const std::string& name : expression.formula.variables()) {
    expression.inputs.push_back(known_variable(value, name, config));
  }
  return expression;
}

std::optional<Direction> direction_named(std::string_view word) {
  const std::string lower = ascii::to_lower(word);
  if (lower == "high") {
    return Direction::high;
  }
  return lower == "low" ? std::optional{Direction::low} : std::nullopt;
}

SortKey read_sort_key(const Value& value, const Config& config) {
  const auto words = ascii::words(value.name(2 * limits::name_bytes));
  const auto direction = words.size() == 2 ? direction_named(words[1]) : std::nullopt;
  if (!direction) {
    if (words.size() == 2 && direction_named(words[0])) {
      value.refuse("the variable comes first: " +
                   excerpt(std::string(words[1]) + " " + std::string(words[0])));
    }
    value.refuse(R"(write a variable and then high or low, as in ["priority high", "ncpus low"])");
  }
  const Variable variable = known_variable(value, words[0], config);
  require_tree_for(variable, value, config);
  return {variable, *direction};
}

}  // namespace

std::vector<std::string> read_site_resources(const Value& list) {
  std::vector<std::string> names;
  UniqueNames unique;
  for (const Value& entry : list.list(limits::site_resources)) {
    const std::string_view name = entry.name(limits::name_bytes);
    if (name.find_first_of(" ,") != std::string_view::npos) {
      entry.refuse(R"(give each resource its own quotes, as in ["a", "b"])");
    }
    if (find_variable(name, {}) || formula::find_constant(name)) {
      entry.refuse("that name is built in, so remove it from the list");
    }
    unique.add(entry);
    names.emplace_back(name);
  }
  return names;
}

std::vector<SortKey> read_sort_keys(const Value& list, const Config& config) {
  std::vector<SortKey> keys;
  for (const Value& entry : list.list(limits::sort_keys)) {
    keys.push_back(read_sort_key(entry, config));
  }
  return keys;
}

std::optional<Expression> read_formula(const Value& value, const Config& config) {
  if (std::ranges::all_of(value.text(), ascii::is_space)) {
    return std::nullopt;
  }
  Expression expression = read_expression(value, config);
  for (const Variable input : expression.inputs) {
    require_tree_for(input, value, config);
  }
  return expression;
}

Expression read_usage(const Value& value, const Config& config) {
  Expression expression = read_expression(value, config);
  for (const Variable input : expression.inputs) {
    if (needs_share_tree(input.field)) {
      value.fail("usage cannot depend on " + quote(name_of(input, {})) + ", which comes from usage",
                 "use what the job asks for, as in \"ncpus * walltime\"");
    }
  }
  return expression;
}

}  // namespace runorder::config
