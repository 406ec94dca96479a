#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <random>

#include "hooks/harness/pbs/install/sched_config.h"
#include "hooks/pbs/cluster/indices.h"
#include "hooks/pbs/cycle/ranks.h"
#include "hooks/pbs/server/values.h"

namespace runorder::pbs {
namespace {

using Numbers = std::vector<std::int64_t>;

TEST(PbsValues, AmountsAreInKilobytesAndSeconds) {
  const std::vector<std::pair<const char*, double>> amounts{{"4", 4},
                                                            {"-1.5", -1.5},
                                                            {"1500mb", 1'536'000},
                                                            {"2GB", 2'097'152},
                                                            {"1025b", 2},
                                                            {"1kw", 8},
                                                            {"256w", 2},
                                                            {"1tb", 1'073'741'824},
                                                            {"01:30", 90},
                                                            {"100:00:00", 360'000},
                                                            {"True", 1},
                                                            {"False", 0}};
  for (const auto& [text, amount] : amounts) EXPECT_EQ(parse_amount(text), amount) << text;
  for (const char* text :
       {"", "free", "1:ncpus=2", "@node", "nan", "inf", "1:2:3:4", "2xb", "1:"}) {
    EXPECT_EQ(parse_amount(text), std::nullopt) << text;
  }
}

TEST(PbsIndices, RangesStepsAndTheEmptyList) {
  EXPECT_EQ(expand_indices("1,5-9:2,12-13"), (Numbers{1, 5, 7, 9, 12, 13}));
  EXPECT_EQ(expand_indices("0-999999999", 2), (Numbers{0, 1}));
  EXPECT_EQ(count_indices("0-999999999"), 1'000'000'000);
  for (const char* list : {"-", "", "9-1", "1-5:0", "x"}) EXPECT_EQ(count_indices(list), 0) << list;
  EXPECT_EQ(subtract_indices("1-9:2", "-,5-9:2,3"), Numbers{1});
  EXPECT_EQ(subjob_id("87[].pbs.example", "5"), "87[5].pbs.example");
  EXPECT_EQ(array_id_of("87[15].pbs.example"), "87[].pbs.example");
}

std::size_t count_rewritten(const Numbers& before, const Numbers& after) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < before.size(); ++i) count += before[i] != after.at(i) ? 1 : 0;
  return count;
}

void expect_valid(const Numbers& ranks) {
  EXPECT_EQ(std::ranges::adjacent_find(ranks, std::less_equal{}), ranks.end());
  EXPECT_LE(ranks.front(), max_rank);
  EXPECT_GT(ranks.back(), 0);
}

// Tries every set of jobs that might keep their ranks.
std::size_t fewest_rewrites(const Numbers& ranks) {
  std::size_t fewest = ranks.size();
  for (unsigned kept = 0; kept < 1U << ranks.size(); ++kept) {
    std::int64_t above = max_rank + 1;
    bool is_possible = true;
    for (std::size_t i = 0; i < ranks.size(); ++i) {
      const std::int64_t rank = (kept >> i & 1) != 0 ? ranks[i] : above - 1;
      is_possible = is_possible && rank < above && rank > 0;
      above = rank;
    }
    if (is_possible) fewest = std::min<std::size_t>(fewest, ranks.size() - std::popcount(kept));
  }
  return fewest;
}

TEST(PbsRanks, RewriteTheFewestJobsPossibleEvenWhereNumbersRunOut) {
  std::mt19937 random(6);
  for (int round = 0; round < 1500; ++round) {
    Numbers ranks(1 + random() % 7);
    const std::int64_t base = round % 3 == 0 ? max_rank - 9 : -1;
    for (std::int64_t& rank : ranks) rank = base + static_cast<std::int64_t>(random() % 12);
    const Numbers assigned = assign_ranks(ranks, {});
    expect_valid(assigned);
    ASSERT_EQ(count_rewritten(ranks, assigned), fewest_rewrites(ranks))
        << testing::PrintToString(ranks);
  }
}

TEST(PbsRanks, ASmallWindowIsLiftedOverManyStaleRanks) {
  const Numbers assigned = assign_ranks(Numbers{20, 10}, Numbers{90, 80, 70, 60});
  EXPECT_GT(assigned.back(), 90);
  EXPECT_EQ(assign_ranks(Numbers{30, 20, 10}, Numbers{90, 5}), (Numbers{30, 20, 10}));
}

TEST(PbsRanks, EndlessInsertionAtOnePlaceStaysValidAndCheap) {
  Numbers ranks = assign_ranks(Numbers(50), {});
  std::size_t rewritten = 0;
  for (int cycle = 0; cycle < 2000; ++cycle) {
    ranks.insert(ranks.begin() + 25, 0);
    ranks.erase(ranks.begin());
    const Numbers assigned = assign_ranks(ranks, {});
    expect_valid(assigned);
    rewritten += count_rewritten(ranks, assigned);
    ranks = assigned;
  }
  EXPECT_LT(rewritten, 2000U * 5);
}

using harness::pbs_install::add_our_edits;
using harness::pbs_install::remove_our_edits;

TEST(PbsSchedConfig, EditsAreRepeatableAndComeOutByteForByte) {
  for (const char* text :
       {"", "\n", "by_queue: True prime", "fair_share true\r\nresources: \"ncpus, mem\"\r\n",
        "\xEF\xBB\xBF# top\n  job_sort_key: \\\n \"ncpus HIGH\"\nresources:\\\n\t'ncpus'\n",
        "# a comment \\\nround_robin: true\nresources: ncpus\nbackfill_prime: true \\"}) {
    const std::string edited = add_our_edits(text, {"/w", {true, false}});
    EXPECT_EQ(add_our_edits(edited, {"/w", {true, false}}), edited);
    EXPECT_EQ(remove_our_edits(edited), text);
  }
}

TEST(PbsSchedConfig, OnlyTheLinesThatOrderJobsAreDisabled) {
  const std::string edited = add_our_edits(
      "job_sort_key: \\\n \"ncpus HIGH\"\nbackfill_prime: true\nresources: \"ncpus, mem\"\n",
      {"/w"});
  EXPECT_TRUE(
      edited.ends_with("#runorder# job_sort_key: \\\n#runorder#  \"ncpus HIGH\"\n"
                       "backfill_prime: true\nresources: \"runorder_go,ncpus, mem\"\n"))
      << edited;
}

TEST(PbsSchedConfig, TheSitesLaterEditsSurviveAnUninstall) {
  std::string text = add_our_edits("resources: \"ncpus\"\nby_queue: true\n", {"/w"});
  text.insert(text.find("ncpus"), "ngpus, ");
  text.insert(text.find("server_dyn_res"), "server_dyn_res: \"seats !/count\"\n");
  EXPECT_EQ(remove_our_edits(text),
            "server_dyn_res: \"seats !/count\"\nresources: \"ngpus, ncpus\"\nby_queue: true\n");
}

}  // namespace
}  // namespace runorder::pbs
