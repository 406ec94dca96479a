// From an image of Slurm's queue to the changes that are written back, through the real library.

#include "hooks/slurm/model/plan.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "hooks/common/instance.h"
#include "hooks/slurm/model/bands.h"
#include "hooks/slurm/model/run_tracker.h"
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

  // As Slurm would show the jobs once the plan is carried out.
  void carry_out() {
    for (const JobUpdate& update : plan().updates) {
      WaitingJob& job = image_.waiting[update.job_id - 1];
      image_.requests[job.first_request].priority = plan_.priorities_of(update)[0];
      job.hold_why = hash_of_hold(update.hold);
      job.hold_lapses = update.hold.empty() ? 0 : plan_.holds_lapse;
    }
  }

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

TEST_F(PlanTest, AJobThatLacksNodesIsHeldBackUnderAnyRules) {
  use("");
  wait(1, 0, Obstacle::nodes_down);
  EXPECT_EQ(holds(), (Holds{{1, "nodes_down"}}));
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
  image_.requests[0].priority = 4'000'000'000;
  EXPECT_EQ(holds(), (Holds{{2, "strict_order"}}));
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

TEST(RunTrackerTest, ARunThatSlurmForgetsIsEndedAndPassedUntilItIsCharged) {
  RunTracker tracker;
  const auto runs_at = [&](std::int64_t now, std::vector<slurm::Run> runs) {
    QueueImage image{.now = now, .queues = {{}}, .runs = std::move(runs)};
    tracker.add_forgotten_runs(image);
    std::vector<std::pair<std::int64_t, std::int64_t>> spans;
    for (const slurm::Run& run : image.runs) spans.emplace_back(run.start_time, run.end_time);
    return spans;
  };
  using Spans = std::vector<std::pair<std::int64_t, std::int64_t>>;
  EXPECT_EQ(runs_at(100, {{.id = 7, .start_time = 90}}), (Spans{{90, 0}}));
  EXPECT_EQ(runs_at(105, {{.id = 7, .start_time = 104}}), (Spans{{104, 0}, {90, 104}}));
  EXPECT_EQ(runs_at(110, {}), (Spans{{90, 104}, {104, 110}}));
  EXPECT_EQ(runs_at(120, {}), (Spans{{104, 110}}));
  EXPECT_EQ(runs_at(130, {}), Spans{});
}

TEST(RunTrackerTest, ARunBetweenTwoImagesCountsOnce) {
  RunTracker tracker;
  const auto runs_at = [&](std::int64_t now, std::uint16_t restarts) {
    QueueImage image{.now = now, .queues = {{}}, .requests = {{}}};
    image.waiting.push_back(
        {.id = 7, .request_count = 1, .submit_time = 100, .restart_count = restarts});
    tracker.add_forgotten_runs(image);
    return image.runs.size();
  };
  EXPECT_EQ(runs_at(100, 0), 0U);
  EXPECT_EQ(runs_at(100, 1), 1U);
  EXPECT_EQ(runs_at(100, 1), 1U);
}

}  // namespace
}  // namespace runorder::slurm
