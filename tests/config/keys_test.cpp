#include <cstdlib>

#include "tests/config/loading.h"
#include "tests/support/files.h"

namespace runorder {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

std::string policy(const std::string& keys) {
  return R"(policies = ({ name = "p"; )" + keys + " });";
}
std::string shares(const std::string& entries) { return policy("shares = (" + entries + ");"); }
std::string tree(const std::string& nodes) {
  return policy(R"(kind = "tree"; tree = ()" + nodes + ");");
}

std::string chain(int levels) {
  std::string nodes;
  for (int level = levels; level > 1; --level) {
    nodes += R"({ shares = 1; name = "n)" + std::to_string(level) + R"("; parent = "n)" +
             std::to_string(level - 1) + "\"; },";
  }
  return tree(nodes + R"({ name = "n1"; shares = 1; })");
}

template <typename Kind>
Kind first_policy(const std::string& text) {
  return std::get<Kind>(load(text).config.policies.at(0).kind);
}

void expect_errors(const Cases& cases) {
  for (const auto& [text, error] : cases) {
    EXPECT_TRUE(has(error_of(text), error));
  }
}

// Each row that is not the default, as "key prime non_prime".
std::string changed_settings(const std::string& text) {
  std::string rows;
  for (const SettingRow& row : load(text).settings) {
    rows +=
        row.is_default ? "" : row.key + " " + row.prime_value + " " + row.non_prime_value + "\n";
  }
  return rows;
}

std::string notices_of(const std::string& text, Time now = 0) {
  std::string all;
  for (const std::string& notice : notices_at(load(text).notices, now)) {
    all += notice + "\n";
  }
  return all;
}

TEST(ConfigKeys, AnEmptyFileIsPriorityThenSubmission) {
  const Rules rules = load("").config.rules.prime;
  ASSERT_EQ(rules.sort_keys.size(), 1);
  EXPECT_EQ(rules.sort_keys[0].variable.field, Field::priority);
  EXPECT_EQ(rules.strict_ordering, std::nullopt);
  EXPECT_EQ(changed_settings(""), "");
  EXPECT_EQ(notices_of(""), "");
}

TEST(ConfigKeys, EachSwitchSetsItsOwnMember) {
  for (const auto& [key, member] : std::vector<std::pair<std::string, bool Rules::*>>{
           {"round_robin", &Rules::round_robin},
           {"round_robin_resume", &Rules::round_robin_resume},
           {"by_queue", &Rules::by_queue},
           {"strict_per_queue", &Rules::strict_per_queue},
           {"backfill", &Rules::backfill},
           {"backfill_prime", &Rules::backfill_prime},
           {"prime_exempt_anytime_queues", &Rules::prime_exempt_anytime_queues},
           {"express_queues", &Rules::express_queues}}) {
    const auto rules = load(key + " = { prime = true; non_prime = false; };").config.rules;
    EXPECT_TRUE(rules.prime.*member && !(rules.non_prime.*member)) << key;
  }
}

TEST(ConfigKeys, APeriodLeftOutKeepsTheDefault) {
  const auto rules =
      load(R"(strict_ordering = { prime = false; }; backfill_depth = { non_prime = 1; };
      prime_spill_seconds = 2; express_priority = 3; max_job_check = 4; max_wait_seconds = 5;
      max_wait_user_percent = 6; set_aside_after = 7; set_aside_seconds = 8;
      resources = { non_prime = ["mem"]; }; sort_keys = { non_prime = []; };)")
          .config.rules;
  const Rules& night = rules.non_prime;
  EXPECT_EQ(rules.prime.strict_ordering, false);
  EXPECT_EQ(night.strict_ordering, std::nullopt);
  EXPECT_EQ(rules.prime.backfill_depth, 0);
  EXPECT_EQ((std::vector<std::int64_t>{night.backfill_depth, night.prime_spill_seconds,
                                       night.express_priority, night.max_job_check,
                                       night.max_wait_seconds, night.max_wait_user_percent,
                                       night.set_aside_after, night.set_aside_seconds}),
            (std::vector<std::int64_t>{1, 2, 3, 4, 5, 6, 7, 8}));
  EXPECT_TRUE(rules.prime.resources.ncpus && night.resources.mem);
  EXPECT_FALSE(night.resources.ncpus || night.resources.ngpus);
  EXPECT_EQ(rules.prime.sort_keys.size(), 1);
  EXPECT_TRUE(night.sort_keys.empty());
}

TEST(ConfigKeys, FormulasAndSortKeysUseSiteResources) {
  const Rules rules = load(R"(formula = "scratch / job_priority"; sort_keys = "gres/fpga low";
                              site_resources = ["gres/fpga", "scratch"];)")
                          .config.rules.prime;
  EXPECT_EQ(rules.formula.value_or(Expression{}).inputs,
            (std::vector<Variable>{{Field::site_resource, 1}, {Field::priority}}));
  EXPECT_EQ(rules.sort_keys.at(0).variable, (Variable{Field::site_resource, 0}));
}

TEST(ConfigKeys, AQueueHasItsOwnPolicyDepthAndHours) {
  const Config config =
      load(policy("") + R"(dedicated_queue_prefix = "d"; non_prime_queue_prefix = "n";
      queues = ({ name = "a"; fair_share = { prime = "p"; non_prime = ""; }; },
                { name = "b"; backfill_depth = { prime = 0; }; hours = ["prime", "dedicated"]; });)")
          .config;
  ASSERT_EQ(config.queues.size(), 2);
  EXPECT_EQ(config.queues[0].fair_share.prime, 0);
  EXPECT_EQ(config.queues[0].fair_share.non_prime, no_policy);
  EXPECT_EQ(config.queues[1].fair_share.prime, std::nullopt);
  EXPECT_EQ(config.queues[1].backfill_depth.prime, 0);
  EXPECT_EQ(config.queues[1].backfill_depth.non_prime, std::nullopt);
  const QueueHours hours = config.queues[1].hours;
  EXPECT_TRUE(hours.prime_only && hours.dedicated && !hours.non_prime_only);
  EXPECT_EQ(config.dedicated_queue_prefix + config.non_prime_queue_prefix, "dn");
}

TEST(ConfigKeys, ListsSettingsAsTheyWouldBeWritten) {
  EXPECT_EQ(changed_settings(policy("") + R"(fair_share = { prime = "p"; }; by_queue = false;
                sort_keys = "job_priority LOW"; holiday_days = (1, 2);)"),
            "fair_share \"p\" \"\"\n"
            "sort_keys [\"priority low\"] [\"priority low\"]\n"
            "holiday_days [1, 2] [1, 2]\n");
  EXPECT_TRUE(
      has(changed_settings(R"(prime_hours = { friday = "all"; weekday = "6:00 - 17:30"; };)"),
          R"({ weekday = "06:00-17:30"; weekend = "none"; friday = "all"; })"));
}

TEST(ConfigKeys, RefusesBadOptions) {
  EXPECT_EQ(error_of("\nround_robbin = true;"),
            R"(site.conf:2: unknown key "round_robbin"; did you mean "round_robin"?)");
  expect_errors({
      {"Strict-Ordering = true;", R"(did you mean "strict_ordering"?)"},
      {"job_sort_key = 1;", R"(did you mean "sort_keys"?)"},
      {"share_decay_seconds = 1;", "move it into policies"},
      {"by_queue = { nonprime = true; };", R"(did you mean "non_prime"?)"},
      {"by_queue = { prime = 1; };", "by_queue.prime is 1; write true or false"},
      {R"(by_queue = "true";)", "without quotes"},
      {"backfill_depth = -1;", "from 0 to 10000"},
      {"fair_share = true;", "write the name of one of the policies"},
      {policy("") + R"(fair_share = "q";)", R"(no policy named "q"; use "p")"},
      {R"(sort_keys = "high ncpus";)", R"(the variable comes first: "ncpus high")"},
      {R"(sort_keys = "ncpus";)", "then high or low"},
      {R"(sort_keys = "ncpu high";)", R"(did you mean "ncpus"?)"},
      {R"(sort_keys = "fairshare_perc high";)", "comes from a share tree"},
      {"sort_keys = [" + repeated(R"("mem low",)", 21) + "];", "21 entries; the limit is 20"},
      {policy("") + R"(formula = "fairshare_factor";)", "comes from a share tree"},
      {R"(formula = "scratch";)", "add it to site_resources"},
      {R"(formula = "ncpus +";)", R"(site.conf:1: formula is "ncpus +"; at character 8)"},
      {R"(resources = "ncpus, mem";)", R"(use "ncpus", "mem" or "ngpus")"},
      {R"(site_resources = "mem";)", "built in"},
      {R"(site_resources = ["a", "a"];)", "already listed"},
      {R"(queues = ({ name = "a"; }, { name = "a"; });)", "already listed"},
      {R"(queues = ({ hours = "prime"; });)", R"(an entry of queues has no "name")"},
      {R"(queues = ["a"];)", "write a group"},
      {R"(queues = ({ name = "a "; });)", "remove the space"},
      {R"(queues = ({ name = "a\x1b"; });)", R"(name is "a\x1b"; remove the control)"},
      {R"(queues = ({ name = "a"; hours = ["prime", "non_prime"]; });)",
       "both prime and non-prime"},
      {R"(log_level = "warn";)", R"(did you mean "warning"?)"},
      {R"(state_file = "a"; log_file = "./a";)", "also the path of state_file"},
      {R"(metrics_file = "site.conf";)", "also the path of this configuration"},
  });
}

TEST(ConfigKeys, RefusesBadCalendars) {
  const auto window = [](const std::string& end) {
    return R"(dedicated_windows = ({ start = "2027-03-01 12:00"; end = ")" + end + "\"; });";
  };
  expect_errors({
      {R"(timezone = "Europe/Berlim";)", "name a zone"},
      {R"(timezone = "Europe";)", "name a zone"},
      {R"(prime_hours = "06:00-17:30";)", "name the days"},
      {R"(prime_hours = { weekdays = "all"; };)", R"(did you mean "weekday"?)"},
      {R"(prime_hours = { monday = "06:00-24:01"; };)", "two different times"},
      {R"(prime_hours = { monday = "06:60-17:00"; };)", "two different times"},
      {R"(prime_hours = { monday = "06:00-06:00"; };)", "two different times"},
      {R"(holiday_dates = "2027-02-29";)", "no such date"},
      {R"(holiday_dates = "25-12";)", "no such date"},
      {R"(holiday_dates = "12/25/2027";)", "YYYY-MM-DD"},
      {"holiday_days = [1, 367];", "from 1 to 366"},
      {window("2027-03-01 12:00"), "must end after its start"},
      {window("2027-04-31 12:00"), "no such date"},
      {window("2027-03-01 24:01"), "YYYY-MM-DD HH:MM"},
      {window("2027-03-01 24:00"), "(accepted)"},
  });
}

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread runs.
TEST(ConfigKeys, TheDefaultZoneIsTheMachines) {
  const char* variable = std::getenv("TZ");
  const std::optional<std::string> before =
      variable != nullptr ? std::optional{variable} : std::nullopt;
  ::setenv("TZ", ":Asia/Tokyo", 1);
  EXPECT_EQ(load("").config.calendar.format(0), "1970-01-01 09:00 JST");
  ::setenv("TZ", "UTC0", 1);
  EXPECT_EQ(load("holiday_days = 1;").config.calendar.format(0), "1970-01-01 00:00 UTC");
  ::setenv("TZ", "XYZ-3", 1);
  EXPECT_TRUE(has(error_of("holiday_days = 1;"), "TZ is not the name of a time zone"));
  EXPECT_EQ(error_of("by_queue = true;"), "(accepted)");
  before ? ::setenv("TZ", before->c_str(), 1) : ::unsetenv("TZ");
}
// NOLINTEND(concurrency-mt-unsafe)

TEST(ConfigPolicies, ReadsAFlatPolicy) {
  const std::string text = policy(R"(share_by = "account_or_group_user"; compute_reservation = 99;
      share_decay_seconds = 604800; charge = { gpu = 8; }; tags = ({ key = "a b/é"; }, { key = "k"; value = "v"; });
      shares = ({ id = "j.doe*"; weight_factor = 2; users = "u"; groups = ["g", "h"]; },
                { id = "j.do"; weight_factor = 1.0E-4; }, { id = "J.doe"; weight_factor = 999.9999; });)");
  const PolicyConfig common = load(text).config.policies.at(0);
  EXPECT_EQ(common.share_by, ShareBy::account_or_group_user);
  EXPECT_EQ(common.tags, (Cases{{"a b/é", ""}, {"k", "v"}}));
  const auto flat = std::get<FlatPolicyConfig>(common.kind);
  EXPECT_EQ(flat.compute_reservation, 99);
  EXPECT_EQ(flat.share_decay_seconds, 604800);
  EXPECT_EQ(flat.charge.value_or(ChargeWeights{}).gpu, 8);
  ASSERT_EQ(flat.shares.size(), 3);
  EXPECT_EQ(flat.shares[0].weight_factor, 2);
  EXPECT_EQ(flat.shares[0].access.users, std::vector<std::string>{"u"});
  EXPECT_EQ(flat.shares[0].access.groups.size(), 2);
  EXPECT_EQ(flat.shares[1].weight_factor, 0.0001);
  EXPECT_TRUE(first_policy<FlatPolicyConfig>(policy(R"(charge = "cpus";)")).charge);
  EXPECT_FALSE(first_policy<FlatPolicyConfig>(policy(R"(charge = "host";)")).charge);
}

TEST(ConfigPolicies, PutsATreesParentsFirst) {
  const auto read =
      first_policy<TreePolicyConfig>(policy(R"(kind = "tree"; unknown_shares = 9; tree = (
      { name = "leaf"; parent = "middle"; shares = 1; }, { name = "root"; parent = "unknown"; shares = 2; },
      { name = "middle"; parent = "top"; shares = 3; }, { name = "top"; parent = "root"; shares = 5000000000; });)"));
  std::string nodes;
  for (const TreeNode& node : read.tree) {
    nodes +=
        node.name + "<" + std::to_string(node.parent) + "=" + std::to_string(node.shares) + " ";
  }
  EXPECT_EQ(nodes, "TREEROOT<0=0 unknown<0=9 top<0=5000000000 middle<2=3 leaf<3=1 root<1=2 ");
  EXPECT_EQ(read.usage.inputs, std::vector{Variable{Field::cput}});
}

TEST(ConfigPolicies, TakesManySharesAndADeepTree) {
  EXPECT_EQ(
      first_policy<FlatPolicyConfig>(shares(numbered(R"({ id = "u#"; },)", 10'000))).shares.size(),
      10'000);
  EXPECT_EQ(first_policy<TreePolicyConfig>(chain(64)).tree.size(), 66);
}

TEST(ConfigPolicies, RefusesWhatAwsBatchRefuses) {
  const auto tag = [](const std::string& key, const std::string& value) {
    return policy(R"(tags = ({ key = ")" + key + R"("; value = ")" + value + "\"; });");
  };
  expect_errors({
      {R"(policies = ({ name = "my policy"; });)", "a policy's name has 1 to 128 letters"},
      {R"(policies = ({ name = ")" + repeated("n", 129) + "\"; });", "1 to 128"},
      {R"(policies = ({ name = "p"; }, { name = "p"; });)", "already listed"},
      {policy("share_decay_seconds = 604801;"), "from 0 to 604800"},
      {policy("compute_reservation = 100;"), "from 0 to 99"},
      {policy("shareDecaySeconds = 1;"), R"(did you mean "share_decay_seconds"?)"},
      {shares(R"({ id = "a"; weight_factor = 0; })"), "from 0.0001 to 999.9999"},
      {shares(R"({ id = "a"; weight_factor = 1000; })"), "from 0.0001 to 999.9999"},
      {shares(R"({ id = "a"; weight = 1; })"), R"(did you mean "weight_factor"?)"},
      {shares(R"({ id = "a*b"; })"), "may end in one *"},
      {shares(R"({ id = "team A!"; })"), "a share identifier has"},
      {shares("{ id = \"" + repeated("a", 256) + "\"; }"), "1 to 255"},
      {shares("{ id = \"" + repeated("a", 255) + "*\"; }"), "(accepted)"},
      {shares("{ id = \"UserA*\"; },\n{ id = \"UserA-1\"; }"),
       R"(site.conf:2: share identifier "UserA-1" overlaps "UserA*" on line 1)"},
      {shares(R"({ id = "a"; }, { id = "b"; }, { id = "a"; })"), "overlaps"},
      {shares(R"({ id = "a"; }, { id = "a*"; })"), "overlaps"},
      {shares(R"({ id = "ab*"; }, { id = "b"; }, { id = "a*"; })"), "overlaps"},
      {shares(R"({ id = "z"; }, { id = "*"; })"), "overlaps"},
      {tag(repeated("é", 128), repeated("é", 256)), "(accepted)"},
      {tag(repeated("k", 129), ""), "1 to 128"},
      {tag("k", repeated("v", 257)), "at most 256"},
      {tag("AWS:x", ""), "which AWS reserves"},
      {policy(R"(tags = ({ key = "k"; }, { key = "k"; });)"), "already listed"},
      {policy("tags = {" + numbered(R"(k# = "";)", 51) + "};"), "the limit is 50"},
  });
}

TEST(ConfigPolicies, RefusesWhatCannotWork) {
  expect_errors({
      {policy("charge = { cpu = 0; };"), "every weight of the charge is 0"},
      {policy("tree = ();"),
       R"("tree" is for tree policies only; remove it, or set kind = "tree")"},
      {policy(R"(kind = "tree"; compute_reservation = 5;)"), "for flat policies only"},
      {policy(R"(kind = "tree"; decay_factor = 1;)"), "above 0 and below 1"},
      {policy(R"(kind = "tree"; usage = "fairshare_factor";)"), "usage cannot depend on"},
      {shares(R"({ id = "a"; users = "u,v"; })"), "its own quotes"},
      {tree(R"({ name = "a"; })"), R"(has no "shares")"},
      {tree(R"({ name = "unknown"; shares = 1; })"), "is built in"},
      {tree(repeated(R"({ name = "a"; shares = 1; },)", 2)), "already listed"},
      {tree(
           R"({ name = "physics"; shares = 1; }, { name = "a"; parent = "phisics"; shares = 1; })"),
       R"(not in the tree; did you mean "physics"?)"},
      {tree(
           R"({ name = "a"; parent = "b"; shares = 1; }, { name = "b"; parent = "a"; shares = 1; })"),
       "its own ancestor"},
      {chain(65), "more than 64 levels deep"},
      {chain(20'000), "more than 64 levels deep"},
      {"policies = (" + numbered(R"({ name = "p#"; },)", 1001) + ");", "the limit is 1000"},
  });
}

TEST(ConfigNotices, NameWhatWillNotDoWhatItSeemsTo) {
  for (
      const auto& [text, notice] : Cases{
          {"backfill_depth = 1;",
           "site.conf:1: backfill_depth has no effect without strict_ordering"},
          {"backfill_depth = 1; backfill = false;", "with backfill = false"},
          {"by_queue = true; round_robin = true;", "by_queue has no effect"},
          {"round_robin_resume = true;", "without round_robin"},
          {"express_priority = 1;", "without express_queues"},
          {"prime_spill_seconds = 1;", "without backfill_prime"},
          {"prime_exempt_anytime_queues = true;", "without backfill_prime"},
          {"max_wait_user_percent = 1;", "without max_wait_seconds"},
          {"set_aside_seconds = 1;", "without set_aside_after"},
          {"by_queue = { non_prime = true; };", "non-prime time, which never comes"},
          {R"(formula = "ncpus ^ 2";)", "write ** for a power"},
          {R"(queues = { name = "q"; hours = "non_prime"; };)", "never runs"},
          {R"(queues = { name = "q"; hours = "dedicated"; };)", "no dedicated window"},
          {R"(queues = { name = "q"; backfill_depth = 1; };)", "no effect without strict_ordering"},
          {policy(""), "no fair_share names it"},
          {tree("") + R"(fair_share = "p";)", "set unknown_shares"},
          {shares(R"({ id = "a"; weight_factor = 70; }, { id = "b"; weight_factor = 30; })"),
           R"(add up to 100 like percentages, but a lower weight gets more: "b" gets the most)"}}) {
    EXPECT_TRUE(has(notices_of(text), notice));
  }
}

TEST(ConfigNotices, StaySilentAboutWhatWorks) {
  for (const std::string& text :
       {std::string("backfill_depth = 1; strict_ordering = { prime = true; }; holiday_days = 1;"),
        std::string("backfill_depth = 0;"), tree("") + R"(formula = "fairshare_factor";)",
        shares(R"({ id = "a"; })") + R"(queues = { name = "q"; fair_share = "p"; };)"}) {
    EXPECT_EQ(notices_of(text), "") << text;
  }
}

TEST(ConfigNotices, HolidaysGoStaleAtTheLocalNewYear) {
  const test_support::TempFolder folder;
  const std::string file =
      folder.write("holidays", "YEAR 2026\nweekday all none\nsaturday all none\nsunday all none\n");
  for (const std::string& keys :
       {"holidays = \"" + file + "\";", std::string("holiday_year = 2026;"),
        std::string(R"(holiday_dates = "2026-04-03";)")}) {
    const std::string text = R"(timezone = "Europe/Berlin";)" + keys;
    EXPECT_EQ(notices_of(text, utc(2026, 12, 31, 23) - 1), "");
    EXPECT_TRUE(has(notices_of(text, utc(2026, 12, 31, 23)), "stale"));
  }
  folder.write("holidays", "YEAR 2026\nWeekday 0600 1730\n");
  EXPECT_TRUE(has(notices_of("holidays = \"" + file + "\";"), file + ":2: \"Weekday\" is not"));
}

}  // namespace
}  // namespace runorder
