// The fuzz targets, driven by a seeded mutator: the same inputs on every run, and no second build.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <random>
#include <string>
#include <vector>

#include "tests/fuzz/targets.h"
#include "tests/support/files.h"

namespace runorder::fuzz {
namespace {

constexpr int inputs_per_target = 200;

std::vector<std::string> seeds_of(const Target& target) {
  std::vector<std::string> seeds;
  const std::string folder = test_support::source_path("tests/fuzz/seeds/").append(target.name);
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    seeds.push_back(test_support::read_file(entry.path()));
  }
  std::ranges::sort(seeds);
  return seeds;
}

void mutate(std::string& text, std::mt19937& random) {
  constexpr std::array words{"-1",    "0",    "4294967296", "9223372036854775807",
                             "1e999", "nan",  "\"",         "\n",
                             "\r",    "\\",   "(",          "{",
                             "*",     "null", "\xff"};
  const auto place = [&] { return random() % (text.size() + 1); };
  const std::size_t at = place();
  const std::size_t length = random() % 12;
  switch (random() % 5) {
    case 0:
      text.replace(at, 1, 1, static_cast<char>(random()));
      break;
    case 1:
      text.erase(at, length);
      break;
    case 2:
      text.insert(at, text.substr(place(), length * 4));
      break;
    case 3:
      text.replace(std::min(text.find_first_of("0123456789", at), text.size()), 1,
                   words.at(random() % words.size()));
      break;
    default:
      text.insert(at, words.at(random() % words.size()));
  }
}

class Seeded : public testing::TestWithParam<Target> {};

INSTANTIATE_TEST_SUITE_P(, Seeded, testing::ValuesIn(all_targets().begin(), all_targets().end()),
                         [](const auto& target) { return std::string(target.param.name); });

TEST_P(Seeded, MutatedInputsAreReadOrRefused) {
  const std::vector<std::string> seeds = seeds_of(GetParam());
  ASSERT_FALSE(seeds.empty());
  std::mt19937 random(static_cast<unsigned>(GTEST_FLAG_GET(random_seed)));  // 0 unless given
  for (std::size_t number = 0; number < inputs_per_target; ++number) {
    std::string input = seeds[number % seeds.size()];
    for (auto changes = number < seeds.size() ? 0 : 1 + random() % 4; changes > 0; --changes) {
      mutate(input, random);
    }
    ASSERT_NO_THROW(GetParam().run(input)) << testing::PrintToString(input);
  }
}

}  // namespace
}  // namespace runorder::fuzz
