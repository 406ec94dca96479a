// From an image of Slurm's queue to the changes that are written back, through the real library.

#include "hooks/slurm/model/plan.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "hooks/common/instance.h"
#include "hooks/slurm/model/bands.h"
#include "tests/support/library.h"

namespace runorder::slurm {
namespace {

constexpr std::int64_t plan_time = 1'800'000'000;

class PlanTest : public testing::Test {
 protected:
  void use(const std::string& rules) {
    instance_.emplace(test_support::load_library(), host::InstanceOptions{.config_text = rules});
    image_ = {.now = plan_time,
              .pools = {{4, RUNORDER_UNLIMITED, RUNORDER_UNLIMITED}},
              .node_sets = {0, 0}};
    for (const char* name : {"Q1", "Q2"}) {
      image_.queues.push_back({instance_->register_name(name), 0, 1, RUNORDER_UNSET});
    }
  }

  // Ids count from 1.
  WaitingJob& wait(std::int32_t ncpus, std::uint32_t queue = 0,
                   Obstacle obstacle = Obstacle::none) {
    const auto id = static_cast<std::uint32_t>(image_.waiting.size() + 1);
    image_.requests.push_back({{0, 3600, 1.0 * ncpus, ncpus, 0, queue}, 1, obstacle});
    return image_.waiting.emplace_back(WaitingJob{.id = id,
                                                  .array_id = id,
                                                  .first_request = id - 1,
                                                  .request_count = 1,
                                                  .submit_time = plan_time - 10});
  }

  void occupy(std::int32_t ncpus) {
    image_.runs.push_back({999, {}, {0, 600, 1.0 * ncpus, ncpus}, plan_time - 1});
  }

  const Plan& plan() {
    const runorder_rules rules = instance_->get_rules(image_.now);
    table_.build(image_, rules, [](const Owner&) { return std::pair(0U, 0U); });
    const runorder_result result = rank_rows(*instance_, table_, rules, verdicts_);
    EXPECT_EQ(result.malformed_count, 0U);
    make_plan(table_, verdicts_, {rules, instance_->api().reason_code, 20, 3}, plan_);
    return plan_;
  }

  std::uint32_t priority(std::size_t update) {
    return plan_.priorities_of(plan_.updates.at(update))[0];
  }

  std::map<std::uint32_t, std::string_view> holds() {
    std::map<std::uint32_t, std::string_view> found;
    for (const JobUpdate& update : plan().updates) {
      if (!update.hold.empty()) found[update.job_id] = update.hold;
    }
    return found;
  }

  void carry_out() { apply_to_image(plan(), image_); }

  using Holds = std::map<std::uint32_t, std::string_view>;
  std::optional<host::Instance> instance_;
  QueueImage image_;
  JobTable table_;
  std::vector<RowVerdict> verdicts_;
  Plan plan_;
};

TEST_F(PlanTest, TheBandFollowsStrictOrdering) {
  for (const auto& [rules, band] : {std::pair("", high_band),
                                    {"strict_ordering = false;", low_band},
                                    {"strict_ordering = true;", high_band}}) {
    use(rules);
    wait(1);
    plan();
    EXPECT_EQ(priority(0), band.at(0)) << rules;
  }
}

TEST_F(PlanTest, OnlyTheTopJobsGetReservations) {
  use("strict_ordering = true; backfill_depth = 2;");
  occupy(4);
  for (int job = 0; job < 3; ++job) wait(4);
  plan();
  EXPECT_GE(priority(1), high_band.bottom);
  EXPECT_LT(priority(2), high_band.bottom);
}

TEST_F(PlanTest, AnObstructedJobKeepsItsPlaceInLine) {
  use("");
  wait(1);
  wait(1, 0, Obstacle::dependency);
  wait(1);
  EXPECT_EQ(holds(), Holds{});
  EXPECT_GT(priority(0), priority(1));
  EXPECT_GT(priority(1), priority(2));
}

TEST_F(PlanTest, ObstructedJobsFollowTheRulesAmongThemselves) {
  use("round_robin = true;");
  for (const std::uint32_t queue : {0, 0, 1}) wait(1, queue, Obstacle::dependency);
  plan();
  EXPECT_GT(priority(0), priority(2));
  EXPECT_GT(priority(2), priority(1));
}

TEST_F(PlanTest, UnderAStrictOrderASmallerJobIsHeldBackBehindOneWithTheSameObstacle) {
  use("strict_ordering = true;");
  for (const std::int32_t ncpus : {2, 2, 1, 3}) wait(ncpus, 0, Obstacle::dependency);
  wait(1, 0, Obstacle::licence);
  EXPECT_EQ(holds(), (Holds{{3, "dependency"}}));
}

TEST_F(PlanTest, ManyArraysDoNotSwellTheTable) {
  use("");
  image_.pools[0].ncpus = 5000;
  for (int array = 0; array < 1000; ++array) wait(1, 0, Obstacle::dependency).task_count = 1000;
  table_.build(image_, {}, [](const Owner&) { return std::pair(0U, 0U); });
  EXPECT_EQ(table_.rows().size(), 100'000U);
}

TEST_F(PlanTest, AJobThatLacksNodesIsHeldBackUnderAnyRulesIfItCouldBlockOthers) {
  use("");
  wait(1, 0, Obstacle::nodes_down);
  EXPECT_EQ(holds(), (Holds{{1, "nodes_down"}}));
  image_.pools[0].ncpus = 0;
  EXPECT_EQ(holds(), Holds{});
}

TEST_F(PlanTest, AStrictOrderLetsGoOfOneKindOfJobAtATime) {
  use("strict_ordering = true;");
  wait(1);
  wait(1, 1);
  wait(2);
  EXPECT_EQ(holds(), (Holds{{3, "strict_order"}}));
}

TEST_F(PlanTest, AnObstructedJobIsHeldBackUnlessItWouldBeFirstOrOnlySlurmCanTell) {
  use("strict_ordering = true;");
  wait(1, 0, Obstacle::dependency);
  wait(1);
  wait(1, 0, Obstacle::licence);
  wait(1, 0, Obstacle::other);
  EXPECT_EQ(holds(), (Holds{{3, "licence"}}));
}

TEST_F(PlanTest, APromotedJobHeadsAStrictOrderAndADemotedOneNever) {
  use("strict_ordering = true; round_robin = true;");
  occupy(2);
  wait(4).priority_is_set = true;
  wait(1, 1);
  EXPECT_EQ(holds(), (Holds{{1, "priority_set_low"}}));
  // As an administrator would who has looked up the first job's priority.
  for (const std::uint32_t priority : {4'000'000'000U, high_band.at(0) + 1}) {
    image_.requests[0].priority = priority;
    EXPECT_EQ(holds(), (Holds{{2, "strict_order"}})) << priority;
  }
}

TEST_F(PlanTest, ASettledQueueNeedsOnlyItsHoldsRenewed) {
  use("strict_ordering = true;");
  occupy(4);
  wait(1);
  wait(1);
  carry_out();
  EXPECT_TRUE(plan().updates.empty());
  EXPECT_EQ(plan_.next_pass, plan_time + 10);

  image_.now = plan_time + 10;
  EXPECT_EQ(holds(), (Holds{{2, "strict_order"}}));
  EXPECT_FALSE(plan_.reorders_or_holds);
}

TEST_F(PlanTest, HoldsFarBackAreRenewedFewAtATimeButNeverLapse) {
  use("strict_ordering = true;");
  occupy(4);
  for (int job = 0; job < 2500; ++job) wait(1);
  carry_out();
  for (int pass = 0; pass < 30; ++pass) {
    image_.now = plan_.next_pass;
    for (const WaitingJob& job : std::span(image_.waiting).subspan(1)) {
      ASSERT_GT(job.hold_lapses, image_.now) << job.id;
    }
    carry_out();
    EXPECT_LT(plan_.updates.size(), 1500U);
  }
  EXPECT_GT(image_.now, plan_time + 220);

  // One that comes to the front must not sit out a long hold after a crash.
  WaitingJob& patient = *std::ranges::max_element(image_.waiting, {}, &WaitingJob::hold_lapses);
  image_.waiting[0].nice = -2;
  patient.nice = -1;
  carry_out();
  EXPECT_EQ(patient.hold_lapses, image_.now + 20);
}

TEST_F(PlanTest, EachPoolHasItsOwnFrontWhichTakesInAllThatCanStart) {
  use("strict_ordering = true;");
  image_.pools.push_back({700, RUNORDER_UNLIMITED, RUNORDER_UNLIMITED});
  image_.queues[1].pool = 1;
  for (std::uint32_t job = 0; job < 2000; ++job) wait(1, job / 1000);
  const Front& front = plan().front;
  EXPECT_FALSE(front.is_past_the_head(0, priority(63)));
  EXPECT_TRUE(front.is_past_the_head(0, priority(64)));
  EXPECT_FALSE(front.is_far_back(0, priority(499)));
  EXPECT_TRUE(front.is_far_back(0, priority(500)));
  EXPECT_FALSE(front.is_past_the_head(1, priority(1000)));
  EXPECT_FALSE(front.is_far_back(1, priority(1699)));
  EXPECT_TRUE(front.is_far_back(1, priority(1999)));
  EXPECT_FALSE(front.is_far_back(0, unranked_priority({.strict_ordering = 1})));
}

TEST_F(PlanTest, AnOwnBeginTimeIsLeftAloneUntilItIsNear) {
  use("strict_ordering = true;");
  wait(1);
  wait(1, 0, Obstacle::begin_time).own_begin = plan_time + 100;
  EXPECT_EQ(holds(), Holds{});
  EXPECT_EQ(plan_.next_pass, plan_time + 97);
  image_.now = plan_time + 97;
  EXPECT_EQ(holds(), (Holds{{2, "begin_time"}}));
  EXPECT_EQ(plan_.next_pass, plan_time + 100);
}

TEST_F(PlanTest, ArraysAreSplitOnlyWhereTheirTasksInterleave) {
  const auto splits = [&] {
    return std::ranges::count(plan().updates, true, &JobUpdate::splits_task);
  };
  use("round_robin = true;");
  occupy(4);
  wait(1).task_count = 100'000;
  EXPECT_EQ(splits(), 0);
  wait(1, 1).task_count = 100'000;
  EXPECT_EQ(splits(), 4);
  EXPECT_LT(table_.rows().size(), 20U);
}

TEST_F(PlanTest, TheRestOfASplitArrayKeepsItsPlaceWithinTheSecond) {
  use("");
  wait(1).array_id = (1U << 20) + 1;
  wait(1).array_id = (1U << 20) - 1;
  plan();
  EXPECT_GT(priority(1), priority(0));
}

}  // namespace
}  // namespace runorder::slurm
