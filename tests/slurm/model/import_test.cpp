#include <gtest/gtest.h>

#include <map>

#include "hooks/common/cycle_table.h"
#include "hooks/common/instance.h"
#include "hooks/harness/slurm/share_tree.h"
#include "hooks/harness/slurm/slurm_text.h"
#include "tests/support/library.h"

namespace runorder::harness {
namespace {

constexpr std::int64_t import_time = 1'800'000'000;
constexpr std::int64_t one_day = 86400;

const std::string sshare_reply = R"(Account|User|RawShares|NormShares|RawUsage
root|||0.0|9000
 root|root|0|0.0|0
 science||3|0.75|8000
  physics||parent|0.75|8000
   physics|ann|1|0.5|5000
   physics|ann|1|0.5|3000
  science|bob|2|0.5|0
 unknown||1|0.25|1000
  unknown|ann|parent|1.0|1000
)";

struct Site {
  explicit Site(const std::string& sshare, std::int64_t half_life = one_day)
      : instance(test_support::load_library(),
                 {.config_text = import_share_tree(sshare, "shares", half_life).config}) {
    table.now = import_time;
    table.add_pool("", 1);
    table.add_queue("q");
  }

  void queue(const std::string& account, const std::string& user) {
    runorder_job& job = table.add_job(account + ":" + user, 0);
    job.account = table.name(account);
    job.user = table.name(user);
    job.walltime_seconds = 60;
  }

  std::map<std::string, runorder_share> shares_at(std::int64_t now) {
    std::map<std::string, runorder_share> shares;
    instance.list_shares(now, [&](const runorder_share& share) { shares[share.name] = share; });
    return shares;
  }

  host::Instance instance;
  host::CycleTable table{instance};
};

TEST(ImportSlurm, AssociationsBecomeLeavesWithTheirUsageAndHalfLife) {
  Site site(sshare_reply);
  site.queue("physics", "ann");
  site.queue("science", "bob");
  EXPECT_EQ(site.instance.run(site.table.cycle(), RUNORDER_MODE_RANK).order[0], 1U);

  auto shares = site.shares_at(import_time);
  EXPECT_FALSE(shares.contains("physics"));
  EXPECT_EQ(shares["physics:ann"].usage, 8000);
  EXPECT_EQ(shares["physics:ann"].waiting_jobs, 1U);
  EXPECT_EQ(shares["unknown:ann"].usage, 1000);
  EXPECT_NEAR(shares["science:bob"].target, 0.6 * 0.5, 1e-6);
  EXPECT_NEAR(site.shares_at(import_time + one_day + 1)["science"].usage, 4000, 0.01);
}

TEST(ImportSlurm, InitialUsageIsNotAddedAgainAndCoversWhatHasRunSoFar) {
  Site site(sshare_reply, 0);
  site.queue("physics", "ann");
  site.table.jobs[0].state = RUNORDER_JOB_RUNNING;
  site.table.jobs[0].start_time = import_time - 50;
  site.instance.run(site.table.cycle(), RUNORDER_MODE_RANK);
  site.table.now += 10;
  site.instance.run(site.table.cycle(), RUNORDER_MODE_RANK);
  EXPECT_EQ(site.shares_at(import_time + one_day)["physics:ann"].usage, 8010);
}

TEST(ImportSlurm, AFileAsPeopleSaveItGivesTheSameTree) {
  std::string saved = "\r\n";
  for (const char c : sshare_reply) saved += c == '\n' ? "|\r\n\r\n" : std::string(1, c);
  EXPECT_EQ(import_share_tree(saved, "f", one_day).config,
            import_share_tree(sshare_reply, "f", one_day).config);
}

TEST(ImportSlurm, OtherTextIsRefusedWithLineAndCause) {
  const std::string heading = "Account|User|RawShares|RawUsage\nroot|||0\n";
  for (const auto& [text, message] : std::map<std::string, std::string>{
           {"", "f:1: there are no accounts"},
           {"Account   User  RawShares\n", "f:1: the heading has no column Account"},
           {heading + " a|\n", "f:3: the line has too few columns"},
           {heading + "a||1|0\n", "f:3: the account is not indented"},
           {heading + "   a||1|0\n", "f:3: the account is not indented"},
           {heading + " root|ann|1|nan\n", "f:3: RawUsage is \"nan\""},
           {heading + " a||-1|0\n", "f:3: RawShares is \"-1\""}}) {
    try {
      import_share_tree(text, "f", 0);
      ADD_FAILURE() << "accepted: " << text;
    } catch (const std::runtime_error& failure) {
      EXPECT_TRUE(std::string(failure.what()).starts_with(message)) << failure.what();
    }
  }
}

TEST(SlurmText, ReadsDurationsAndResources) {
  using namespace slurm_text;
  EXPECT_EQ(seconds_of("7-0"), 7 * one_day);
  EXPECT_EQ(seconds_of("1-02:03:04"), one_day + 7384);
  EXPECT_EQ(seconds_of("10:00"), 600);
  EXPECT_EQ(seconds_of("90"), 5400);
  for (const char* none : {"", "UNLIMITED", "-5", "1:2:3:4"})
    EXPECT_FALSE(seconds_of(none)) << none;
  const char* list = "cpu=2,mem=1.50G,gres/gpu:a100=3,gres/gpu=4,billing=2K";
  EXPECT_EQ(resource_of(list, "mem"), 1.5 * 1024 * 1024);
  EXPECT_EQ(resource_of(list, "gres/gpu"), 4);
  EXPECT_EQ(resource_of(list, "billing"), 2048);
  EXPECT_EQ(resource_of(list, "node"), 0);
  EXPECT_EQ(resource_of("cpu=nan", "cpu"), 0);
  EXPECT_EQ(resource_of("cpu=9e99P", "cpu"), INT32_MAX);
  EXPECT_EQ(small_integer("-9000000000"), -INT32_MAX);
}

}  // namespace
}  // namespace runorder::harness
