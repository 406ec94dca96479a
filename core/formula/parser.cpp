#include "core/formula/parser.h"

#include <algorithm>

#include "core/formula/formula.h"
#include "core/formula/lexer.h"
#include "core/model/limits.h"
#include "core/text/quote.h"

namespace runorder::formula {
namespace {

Precedence tighter(Precedence precedence) {
  return static_cast<Precedence>(static_cast<int>(precedence) + 1);
}

// Habits from other languages.
std::string_view remedy_for(std::string_view symbol, std::string_view otherwise) {
  if (symbol == "&&" || symbol == "||" || symbol == "!") {
    return R"(write "and", "or" and "not", as in Python)";
  }
  if (symbol == "?" || symbol == ":") {
    return R"(write "a if condition else b", as in Python)";
  }
  if (symbol == "=") {
    return R"(compare with "==")";
  }
  return symbol == "." ? "write functions and variables by their bare names" : otherwise;
}

// NOLINTBEGIN(misc-no-recursion): nested() bounds the depth.
class Parser {
 public:
  explicit Parser(std::string_view text) : tokens_(split_into_tokens(text)) {}

  ParsedFormula parse() {
    parsed_.result = expression();
    if (peek().kind != Token::Kind::end) {
      unexpected("an operator or the end");
    }
    return std::move(parsed_);
  }

 private:
  const Token& peek() const { return tokens_[next_]; }

  bool accept(std::string_view symbol) {
    const bool found = peek().text == symbol;
    next_ += found ? 1 : 0;
    return found;
  }

  void expect(std::string_view symbol) {
    if (!accept(symbol)) {
      unexpected(quote(symbol));
    }
  }

  [[noreturn]] void unexpected(const std::string& wanted) const {
    const Token& token = peek();
    fail_at(token,
            token.kind == Token::Kind::end ? "the formula ends too soon"
                                           : excerpt(token.text) + " is out of place",
            remedy_for(token.text, "expected " + wanted));
  }

  template <typename Rule>
  NodeIndex nested(Rule rule) {
    if (++depth_ > limits::formula_nesting) {
      fail_at(
          peek(),
          "the formula is nested more than " + std::to_string(limits::formula_nesting) + " deep",
          "write it with fewer levels");
    }
    const NodeIndex node = rule();
    --depth_;
    return node;
  }

  NodeIndex nested_expression() {
    return nested([this] { return expression(); });
  }

  NodeIndex nested_operators(Precedence loosest) {
    return nested([this, loosest] { return operators(loosest); });
  }

  NodeIndex expression() {
    const NodeIndex if_true = operators(Precedence::logical_or);
    if (!accept("if")) {
      return if_true;
    }
    const NodeIndex condition = operators(Precedence::logical_or);
    expect("else");
    return apply(conditional_kernel(), {condition, if_true, nested_expression()});
  }

  // An operand with the operators that follow it, none of them looser than `loosest`.
  NodeIndex operators(Precedence loosest) {
    NodeIndex left = operand(loosest);
    for (const Operator* infix = find_infix_operator(peek().text);
         infix != nullptr && infix->precedence >= loosest;
         infix = find_infix_operator(peek().text)) {
      if (infix->precedence == Precedence::comparison) {
        left = comparisons(left);
        continue;
      }
      ++next_;
      // ** groups from the right, and takes a sign after it.
      const NodeIndex right = infix->precedence == Precedence::power
                                  ? nested_operators(Precedence::sign)
                                  : operators(tighter(infix->precedence));
      left = apply(infix->kernel, {left, right, left});
    }
    return left;
  }

  // a < b < c is (a < b) and (b < c).
  NodeIndex comparisons(NodeIndex left) {
    std::optional<NodeIndex> all_hold;
    for (const Operator* infix = find_infix_operator(peek().text);
         infix != nullptr && infix->precedence == Precedence::comparison;
         infix = find_infix_operator(peek().text)) {
      ++next_;
      const NodeIndex right = operators(tighter(Precedence::comparison));
      const NodeIndex holds = apply(infix->kernel, {left, right, left});
      all_hold = all_hold ? apply(find_infix_operator("and")->kernel, {*all_hold, holds, *all_hold})
                          : holds;
      left = right;
    }
    return all_hold.value_or(left);
  }

  NodeIndex operand(Precedence loosest) {
    const Token& token = peek();
    const Operator* prefix = find_prefix_operator(token.text);
    if (prefix != nullptr && prefix->precedence >= loosest) {
      ++next_;
      const NodeIndex inner = nested_operators(prefix->precedence);
      return apply(prefix->kernel, {inner, inner, inner});
    }
    if (accept("(")) {
      const NodeIndex inner = nested_expression();
      expect(")");
      return inner;
    }
    if (token.kind != Token::Kind::number && token.kind != Token::Kind::name) {
      unexpected("a number, a name or \"(\"");
    }
    ++next_;
    if (token.kind == Token::Kind::number) {
      return add({.constant = token.value});
    }
    return accept("(") ? call(token) : named(token.text);
  }

  NodeIndex named(std::string_view name) {
    if (const auto constant = find_constant(name)) {
      return add({.constant = *constant});
    }
    std::vector<std::string>& variables = parsed_.variables;
    const auto index = std::ranges::find(variables, name) - variables.begin();
    if (index == std::ssize(variables)) {
      variables.emplace_back(name);
    }
    return add({.kind = Node::Kind::variable, .variable = static_cast<std::uint32_t>(index)});
  }

  std::vector<NodeIndex> arguments_until(std::string_view closer) {
    std::vector<NodeIndex> arguments;
    while (!accept(closer)) {
      arguments.push_back(nested_expression());
      if (!accept(",")) {
        expect(closer);
        break;
      }
    }
    return arguments;
  }

  NodeIndex call(const Token& name) {
    const Function* function = find_function(name.text);
    if (function == nullptr) {
      fail_at(name, "there is no function " + excerpt(name.text),
              "use min, max, abs, round, int, float or one of Python's math functions");
    }
    const bool takes_list = function->more == MoreArguments::folded_or_listed ||
                            function->more == MoreArguments::only_listed;
    const bool is_list = takes_list && accept("[");
    const std::vector<NodeIndex> arguments = arguments_until(is_list ? "]" : ")");
    if (is_list) {
      expect(")");
    }
    if (arguments.empty() || (!is_list && !takes(*function, arguments.size()))) {
      fail_at(name, excerpt(name.text) + " has the wrong arguments", usage_of(*function));
    }
    NodeIndex result = arguments[0];
    if (arguments.size() == 1 && !is_list) {
      return apply(function->of_one, {result, result, result});
    }
    for (const NodeIndex argument : std::span(arguments).subspan(1)) {
      result = apply(function->of_two, {result, argument, result});
    }
    return result;
  }

  static bool takes(const Function& function, std::size_t count) {
    if (count == 1) {
      return function.of_one != nullptr;
    }
    return function.more == MoreArguments::refused ? count == 2 && function.of_two != nullptr
                                                   : function.more != MoreArguments::only_listed;
  }

  static std::string usage_of(const Function& function) {
    std::string forms;
    const auto offer = [&](bool is_valid, std::string_view arguments) {
      if (is_valid) {
        forms.append(forms.empty() ? "write " : " or ").append(function.name).append(arguments);
      }
    };
    offer(takes(function, 1), "(x)");
    offer(takes(function, 2), takes(function, 3) ? "(x, y, ...)" : "(x, y)");
    offer(function.more == MoreArguments::only_listed, "([x, y, ...])");
    return forms;
  }

  NodeIndex apply(Kernel kernel, std::array<NodeIndex, 3> operands) {
    const std::vector<Node>& nodes = parsed_.nodes;
    const auto is_constant = [&](NodeIndex at) { return nodes[at].kind == Node::Kind::constant; };
    if (!std::ranges::all_of(operands, is_constant)) {
      return add({.kind = Node::Kind::operation, .kernel = kernel, .operands = operands});
    }
    double value = 0;
    kernel(&value, &nodes[operands[0]].constant, &nodes[operands[1]].constant,
           &nodes[operands[2]].constant, 1);
    return add({.constant = value});
  }

  NodeIndex add(const Node& node) {
    parsed_.nodes.push_back(node);
    return static_cast<NodeIndex>(parsed_.nodes.size() - 1);
  }

  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  std::size_t depth_ = 0;
  ParsedFormula parsed_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

ParsedFormula parse(std::string_view text) {
  if (text.size() > Formula::max_text_bytes) {
    throw FormulaError("the formula is longer than " + std::to_string(Formula::max_text_bytes) +
                       " bytes; shorten it");
  }
  return Parser(text).parse();
}

}  // namespace runorder::formula
