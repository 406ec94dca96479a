#include "plugin/config/file/spelling.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "core/text/ascii.h"
#include "core/text/quote.h"

namespace runorder::config {
namespace {

constexpr std::size_t longest_word = 128;
constexpr std::size_t most_listed = 20;

// shareDecaySeconds and share-decay-seconds both come to sharedecayseconds.
std::string bare(std::string_view word) {
  std::string result = ascii::to_lower(word.substr(0, longest_word));
  std::erase_if(result, [](char letter) { return ascii::is_one_of(letter, "_- "); });
  return result;
}

// Letters added, dropped, changed, or swapped with a neighbour.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> previous = row;
  std::vector<std::size_t> before_previous = row;
  for (std::size_t i = 1; i <= from.size(); ++i) {
    before_previous.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      const std::size_t change = from[i - 1] == to[j - 1] ? 0 : 1;
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + change});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        row[j] = std::min(row[j], before_previous[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string_view> closest_choice(std::string_view word, Choices choices) {
  const std::string wanted = bare(word);
  std::optional<std::string_view> closest;
  std::size_t least = std::min<std::size_t>(wanted.size() / 3, 3) + 1;
  for (const std::string_view choice : choices) {
    if (const std::size_t distance = edit_distance(wanted, bare(choice)); distance < least) {
      closest = choice;
      least = distance;
    }
  }
  if (closest || wanted.size() < 4) {
    return closest;
  }
  const auto longer = std::ranges::find_if(choices, [&](std::string_view choice) {
    return bare(choice).find(wanted) != std::string::npos;
  });
  return longer == choices.end() ? std::nullopt : std::optional{*longer};
}

std::string remedy_for_unknown(std::string_view word, Choices choices) {
  if (const auto closest = closest_choice(word, choices)) {
    return "did you mean " + excerpt(*closest) + "?";
  }
  std::string remedy = "use ";
  for (std::size_t at = 0; at < choices.size(); ++at) {
    if (at == most_listed) {
      return remedy + " or one of " + std::to_string(choices.size() - at) + " more";
    }
    if (at > 0) {
      remedy += at + 1 == choices.size() ? " or " : ", ";
    }
    remedy += excerpt(choices[at]);
  }
  return remedy;
}

}  // namespace runorder::config
