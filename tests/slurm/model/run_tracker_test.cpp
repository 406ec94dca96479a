#include "hooks/slurm/model/run_tracker.h"

#include <gtest/gtest.h>

namespace runorder::slurm {
namespace {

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
