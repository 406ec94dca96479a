#include <gtest/gtest.h>

#include <array>
#include <set>

#include "hooks/slurm/model/hold_note.h"
#include "hooks/slurm/model/pacer.h"
#include "hooks/slurm/model/pools.h"
#include "hooks/slurm/model/roster.h"
#include "hooks/slurm/model/settings_check.h"
#include "hooks/slurm/model/whole_nodes.h"

namespace runorder::slurm {
namespace {

using namespace std::chrono_literals;

TEST(HoldNoteTest, KeepsWhatOthersWroteAndReplacesItself) {
  const std::string once = with_hold_note("burst buffer: late\nmore", {"reserve", 120, 0});
  const std::string twice = with_hold_note(once, {"strict_order", 140, 99});
  const std::optional<HoldNote> note = read_hold_note(twice);
  ASSERT_TRUE(note);
  EXPECT_EQ(note->why, "strict_order");
  EXPECT_EQ(note->own_begin, 99);
  EXPECT_TRUE(note->holds(140));
  EXPECT_FALSE(note->holds(141));
  EXPECT_EQ(without_hold_note(twice), "burst buffer: late\nmore");
  EXPECT_EQ(without_hold_note(with_hold_note("", {"reserve", 1, 2})), "");
  for (const char* other : {"", "runorder: ", "runorder: x (held back until soon", "other",
                            "runorder: x\ny (held back until 1, own begin time 0)"}) {
    EXPECT_FALSE(read_hold_note(other)) << other;
  }
}

TEST(HoldNoteTest, IsRenewedInPlaceWhereTheTimeFits) {
  std::string comment = with_hold_note("other", {"reserve", 1'800'000'000, 5});
  EXPECT_FALSE(renew_in_place(comment.data(), *read_hold_note(comment), 10'000'000'000));
  EXPECT_TRUE(renew_in_place(comment.data(), *read_hold_note(comment), 1'800'000'020));
  EXPECT_EQ(comment, with_hold_note("other", {"reserve", 1'800'000'020, 5}));
  comment.insert(comment.find("18"), "0");
  EXPECT_FALSE(renew_in_place(comment.data(), *read_hold_note(comment), 1'800'000'040));
}

TEST(PoolsTest, PartitionsJoinThroughAThirdUnlessItIsStopped) {
  const std::array<unsigned, 4> nodes{0b0001, 0b0010, 0b0011, 0b1000};
  const auto share = [&](std::size_t one, std::size_t other) {
    return (nodes[one] & nodes[other]) != 0;
  };
  using Pools = std::vector<std::uint32_t>;
  EXPECT_EQ(group_into_pools({false, false, false, false}, share), (Pools{0, 0, 0, 1}));
  EXPECT_EQ(group_into_pools({false, false, true, true}, share), (Pools{0, 1, 0, 2}));
}

TEST(RosterTest, FindsNewJobsByIdAlsoAfterTheIdsHaveWrapped) {
  using Ids = std::vector<std::uint32_t>;
  std::set<std::uint32_t> jobs;
  Roster roster;
  const auto after_adding = [&](const Ids& added) {
    jobs.insert(added.begin(), added.end());
    const auto find = [&](std::uint32_t id) { return jobs.contains(id) ? &jobs : nullptr; };
    roster.add_newcomers(find);
    for (Roster::Entry& entry : roster.entries()) entry.address = find(entry.id);
    roster.drop_gone();
    Ids ids;
    for (const Roster::Entry& entry : roster.entries()) ids.push_back(entry.id);
    return ids;
  };
  EXPECT_EQ(after_adding({1, 5, 900, 1800}), (Ids{1, 5, 900, 1800}));
  jobs.erase(1);
  EXPECT_EQ(after_adding({1801}), (Ids{5, 900, 1800, 1801}));
  EXPECT_EQ(after_adding({2}), (Ids{5, 900, 1800, 1801}));
  roster.replace({{900}, {5}, {1800}, {1801}, {2}});
  EXPECT_EQ(after_adding({3, 6}), (Ids{2, 3, 5, 6, 900, 1800, 1801}));
}

TEST(RosterTest, EveryJobIsReadAgainInItsTurn) {
  std::vector<Roster::Entry> all;
  for (std::uint32_t id = 1; id <= 2 * Roster::slices; ++id) all.push_back({.id = id, .place = id});
  Roster roster;
  roster.replace(all);
  for (std::uint32_t passes = 1; passes <= Roster::slices; ++passes) {
    roster.forget_next_slice();
    EXPECT_EQ(std::ranges::count(roster.entries(), Roster::nowhere, &Roster::Entry::place),
              2 * passes);
  }
}

TEST(WholeNodesTest, AJobGetsAllCpusOfAsManyNodesAsItNeeds) {
  EXPECT_EQ(cpus_in_whole_nodes(1, 2, 6, 100), 12);
  EXPECT_EQ(cpus_in_whole_nodes(8, 1, 6, 100), 12);
  EXPECT_EQ(cpus_in_whole_nodes(1, 2, 6, 8), 8);
  EXPECT_EQ(cpus_in_whole_nodes(9, 2, 6, 8), 9);
  EXPECT_EQ(cpus_in_whole_nodes(3, 1, 0, 0), 3);
}

TEST(PacerTest, PassesTakeUnderTwoPercentAndBackOffWhileTheyChangeNothing) {
  Pacer pacer;
  pacer.record_pass(100ms, true);
  EXPECT_FALSE(pacer.is_due(5s, Pacer::News::certain));
  EXPECT_TRUE(pacer.is_due(8s, Pacer::News::possible));
  EXPECT_FALSE(pacer.is_due(100s, Pacer::News::none));
  EXPECT_GE(pacer.hold_seconds(), 4 * 8);
  pacer.record_pass(100ms, false);
  EXPECT_FALSE(pacer.is_due(8s, Pacer::News::possible));
  EXPECT_TRUE(pacer.is_due(8s, Pacer::News::certain));
}

std::string errors_for(const SlurmSettings& slurm, const runorder_rules& rules) {
  std::string text;
  // The rules of either period count.
  const std::array periods{runorder_rules{.strict_ordering = RUNORDER_UNSET, .by_queue = 1}, rules};
  for (const Finding& finding : check_settings(slurm, periods)) {
    if (finding.defeats_rules) text += finding.text + "\n";
  }
  return text;
}

TEST(SettingsCheckTest, NamesOnlyWhatDefeatsTheRulesInForce) {
  const SlurmSettings stock{"sched/backfill", ""};
  EXPECT_EQ(errors_for(stock, {.strict_ordering = RUNORDER_UNSET, .round_robin = 1}), "");
  EXPECT_NE(errors_for(stock, {.strict_ordering = 0}).find("without bf_min_prio"),
            std::string::npos);
  const runorder_rules demanding{
      .strict_ordering = 1, .backfill_depth = 1, .fair_share = 1, .may_hold_back = 1};
  EXPECT_EQ(errors_for({"sched/backfill", "Defer,BF_MIN_PRIO_RESERVE=2000000000"}, demanding), "");

  const std::string errors =
      errors_for({"sched/builtin",
                  "defer_batch,bf_min_prio_reserve=5,bf_min_age_reserve=60,bf_continue",
                  2,
                  false,
                  true,
                  {"qos high"}},
                 demanding);
  for (const char* line :
       {"set SchedulerParameters=defer_batch,bf_continue,bf_min_prio_reserve=2000000000,defer\n",
        "set SchedulerType=sched/backfill", "set MinJobAge=60", "set PriorityTier=1",
        "sacctmgr modify qos high set MinPrioThreshold=-1"}) {
    EXPECT_NE(errors.find(line), std::string::npos) << line << " is not in:\n" << errors;
  }
}

}  // namespace
}  // namespace runorder::slurm
