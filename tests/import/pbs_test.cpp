#include <gtest/gtest.h>

#include <boost/algorithm/string/replace.hpp>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "hooks/common/instance.h"
#include "hooks/harness/import/pbs/import_pbs.h"
#include "tests/import/matchers.h"
#include "tests/support/files.h"
#include "tests/support/library.h"

namespace runorder {
namespace {

using namespace test_support;
using Files = std::map<std::string, std::string>;

constexpr const char* prefixes =
    "\nprimetime_prefix: p_\nnonprimetime_prefix: np_\ndedicated_prefix: ded\n";

Finished import_files(Files files, std::vector<std::string> options = {}) {
  files.try_emplace("sched_config", prefixes);
  const TempFolder folder;
  for (const auto& [name, text] : files) {
    folder.write(name, text);
  }
  options.insert(options.begin(), {"import", "pbs", folder.path()});
  return run_runorder(options);
}

Finished import_config(const std::string& lines, std::vector<std::string> options = {}) {
  return import_files({{"sched_config", lines + prefixes}}, std::move(options));
}

// Lines of a file, a part of the configuration that they give, and a part of what stderr says.
struct Translation {
  std::string lines;
  std::string setting;
  std::string note;  // empty: stderr is too
};

// Through the function, as a process for each row would be slow under the sanitizers.
void expect_translations(const std::string& file, const std::vector<Translation>& rows) {
  const host::Library library = load_library();
  for (const Translation& row : rows) {
    SCOPED_TRACE(row.lines);
    const TempFolder folder;
    folder.write("sched_config", prefixes);
    folder.write(file, row.lines + (file == "sched_config" ? prefixes : ""));
    const harness::Imported imported = harness::import_pbs({.folder = folder.path()});
    harness::validate(imported, library);
    EXPECT_TRUE(holds(imported.config, {row.setting}));
    std::string notes;
    for (const std::string& note : imported.notes) {
      notes += note + '\n';
    }
    EXPECT_TRUE(holds(notes, {row.note}));
    EXPECT_EQ(notes.empty(), row.note.empty()) << notes;
  }
}

TEST(ImportPbs, DefaultsAreThoseOfPbs) {
  const Finished imported = import_config("");
  EXPECT_TRUE(holds(imported.out, {"round_robin = false;", "by_queue = false;", "sort_keys = [];",
                                   "strict_ordering = false;"}));
  EXPECT_EQ(imported.err, "");
  EXPECT_TRUE(holds(import_config("strict_ordering: true prime").out, {"\nbackfill_depth = 1;"}));
  host::Instance instance(load_library(), {.config_text = imported.out});
  instance.list_notices(0, [](std::string_view notice) { ADD_FAILURE() << notice; });
}

TEST(ImportPbs, EachSettingHasItsEquivalent) {
  expect_translations(
      "sched_config",
      {
          {"round_robin: True prime", "round_robin = { prime = true; non_prime = false; };"},
          {"by_queue: 1\nby_queue: false NON_PRIME", "by_queue = { prime = true; non_prime = f"},
          {"strict_ordering true none", "strict_ordering = false;"},
          {"strict_fifo: \\  \n true", "strict_per_queue = true;"},
          {"backfill: 0 non_prime", "backfill = { prime = true; non_prime = false; };"},
          {"backfill_prime:'true'", "backfill_prime = true;"},
          {"prime_spill: 1:02:03 prime", "prime_spill_seconds = { prime = 3723; non_prime = 0; };"},
          {"prime_exempt_anytime_queues: true", "prime_exempt_anytime_queues = true;"},
          {"preemptive_sched: true ALL # yes", "express_queues = true;"},
          {"max_job_check: 7", "max_job_check = 7;"},
          {"max_job_check: 7\nmax_job_check: ALL_JOBS", "backfill_depth = 1;\n\n"},
          {"resources: \"ncpus, host\"", R"(resources = ["ncpus"];)"},
          {"resources: ngpus\nresources: \"mem,ncpus\"", R"(["ncpus", "mem", "ngpus"];)"},
          {"node_sort_key: \"ncpus HIGH\" ALL", "#   node_sort_key: ncpus HIGH\n"},
          {"fair_share: true prime", R"(fair_share = { prime = "pbs"; non_prime = ""; };)"},
          {"fair_share: 1\nfairshare_entity: Account_Name", R"("account_or_group_user";)"},
          {"fair_share: 1\nfairshare_usage_res: \"ncpus * 2\"", R"(usage = "ncpus * 2";)"},
          {"fair_share: 1\nhalf_life: 72:00:00", "decay_seconds = 259200;"},
          {"fair_share: 1\nfairshare_decay_factor: 0.7", "decay_factor = 0.699999988079071;"},
          {"fair_share: 1\nunknown_shares: 10", "unknown_shares = 10;"},
          {"fair_share: 1\nfairshare_enforce_no_shares: FALSE", "enforce_no_shares = false;"},
      });
}

TEST(ImportPbs, LinesThatPbsDropsAreDroppedAndNamed) {
  expect_translations(
      "sched_config",
      {
          {"\nRound_Robin: true", "round_robin = false;", "sched_config:2: `Round_Robin: true`"},
          {"round_robin:", "round_robin = false;", "no value"},
          {"by_queue: \\\n1\nrotate: true", "by_queue = true;", ":3: `rotate: true`: dropped"},
          {"# off \\\nround_robin: true", "round_robin = false;", ":2: `round_robin: true`"},
          {"fair_share: 1\nfairshare_decay_factor: 1", "decay_factor = 0.5;", "between 0 and 1"},
          {"fair_share: 1\nfairshare_decay_factor: nan", "decay_factor = 0.5;", "between 0 and 1"},
          {"fair_share: 1\nhalf_life: 24h", "decay_seconds = 86400;", "HH:MM:SS"},
          {"job_sort_key: ncpus HIGH", "sort_keys = [];", "with the quotes"},
          {"job_sort_key: \"ncpus hIGH\"", "sort_keys = [];", "dropped"},
      });
}

TEST(ImportPbs, WordsThatPbsMisreadsKeepItsReading) {
  expect_translations(
      "sched_config",
      {
          {"round_robin: no", "round_robin = true;", R"("no" as true)"},
          {"round_robin : false", "round_robin = true;", "space before the colon"},
          {"round_robin: 0.5", "round_robin = false;", "as false"},
          {"round_robin: true nonprime", "round_robin = true;", "both periods"},
          {"round_robin: true prime non_prime", "non_prime = false", "ignores all after"},
          {"max_job_check: 5 prime", "max_job_check = 5;", "both periods"},
          {"max_job_check: 0", "max_job_check = 1;", "imported as 1"},
          {"max_job_check: all_jobs", "max_job_check = 1;", "imported as 1"},
          {"prime_spill: 1:30", "prime_spill_seconds = 90;", "90 seconds"},
          {"prime_spill: 30m", "prime_spill_seconds = 30720;", "30720 seconds"},
          {"resources: 'ncpus,\u00A0mem'", R"(resources = ["ncpus"];)", "no-break space"},
          {"resources: ncpus, mem", R"(resources = ["ncpus"];)", "needs quotes"},
          {"fair_share: 1\nfairshare_usage_res: ncpus * 2", R"(usage = "ncpus";)", "needs quotes"},
          {"fair_share: 1\nfairshare_usage_res: ncpus*", R"(usage = "0";)", "imported as 0"},
          {"fair_share: 1\nfairshare_entity: user", R"("group_user";)", "egroup:euser"},
      });
}

TEST(ImportPbs, WhatBearsOnOrderAndIsNotSupportedIsNamed) {
  expect_translations(
      "sched_config",
      {
          {"help_starving_jobs: true", "#   help_starving_jobs: true", "max_wait_seconds"},
          {"sort_queues: false", "#   sort_queues", "priority"},
          {"preempt_queue_prio: 90", "#   preempt_queue_prio", "--preempt-queue-prio"},
          {"preempt_prio: \"fairshare, normal_jobs\"", "#   preempt_prio", "supports only"},
          {"peer_queue: \"a b@c\"", "by_queue = false;", "not supported"},
          {"resources: \"ncpus, matlab\"", R"(resources = ["ncpus"];)", "check matlab"},
      });
}

TEST(ImportPbs, SortKeysSortAsInPbs) {
  expect_translations(
      "sched_config",
      {
          {"job_sort_key: 'sort_priority High'\njob_sort_key: \"mem\tlow\" prime",
           R"({ prime = ["priority high", "mem low"]; non_prime = ["priority high"]; })"},
          {"job_sort_key: 'mem LOW'\njob_sort_key: 'mem HIGH'", R"(sort_keys = ["mem low"];)"},
          {"job_sort_key: 'fair_share_perc HIGH'", R"(kind = "tree";)"},
          {"job_sort_key: 'queue_priority HIGH'", "sort_keys = [];", "changes nothing"},
          {"job_sort_key: 'eligible_time HIGH'", "sort_keys = [];", "changes nothing"},
          {"job_sort_key: 'priority HIGH'", "sort_keys = [];", "changes nothing"},
          {"job_sort_key: 'a.b HIGH'", "sort_keys = [];", "changes nothing"},
          {"job_sort_key: 'credits LOW'", R"(site_resources = ["credits"];)", "numeric resource"},
          {"job_sort_key: 'gpu-mem LOW'", R"(sort_keys = ["gpu-mem low"];)", "numeric resource"},
      });
}

TEST(ImportPbs, ASortKeyWithABadSuffixIsDropped) {
  expect_translations("sched_config", {{"job_sort_key: \"ncpus HIGH\" # wide first",
                                        "sort_keys = [];", "dropped"}});
}

TEST(ImportPbs, AMissingPrefixMatchesNoQueue) {
  const Finished imported = import_files({{"sched_config", "primetime_prefix: day"}});
  EXPECT_TRUE(holds(imported.out, {R"(prime_queue_prefix = "day";)", R"(ted_queue_prefix = "";)"}));
  EXPECT_TRUE(holds(imported.err, {"no nonprimetime_prefix, dedicated_prefix", "matches none"}));
}

TEST(ImportPbs, TheServersSettingsComeAsOptions) {
  const Finished imported =
      import_config("", {"--timezone=Asia/Tokyo", "--backfill-depth=0", "--preempt-queue-prio=-5",
                         "--formula=-credits * fairshare_factor"});
  EXPECT_TRUE(holds(imported.out,
                    {R"(timezone = "Asia/Tokyo";)", "backfill_depth = 0;", "express_priority = -5;",
                     R"(formula = "-credits * fairshare_factor";)",
                     R"(site_resources = ["credits"];)", R"(fair_share = "";)", R"("tree")"}));
  EXPECT_TRUE(holds(imported.err, {"job_sort_formula: credits"}));
}

TEST(ImportPbs, BadOptionsAreRefused) {
  EXPECT_TRUE(is_refused(import_config("", {"--timezone=Mars/Olympus"}), {"Mars/Olympus"}));
  EXPECT_TRUE(is_refused(import_config("", {"--formula=ncpus +"}), {"job_sort_formula"}));
  EXPECT_EQ(import_config("", {"--backfill-depth=-1"}).status, 2);
}

TEST(ImportPbs, TheTreeIsReadAsPbsReadsIt) {
  const std::string lab = R"({ name = "lab"; parent = "root"; shares = 10; })";
  expect_translations(
      "resource_group",
      {
          {"lab 1 TREEROOT 10 extra", lab},
          {"guest 1 unknown +3", R"({ name = "guest"; parent = "unknown"; shares = 3; })"},
          {"root 1 root 4", R"({ name = "root"; parent = "root"; shares = 4; })"},
          {"lab 1 root 10\nlab 2 root 5", "( " + lab + " )", "resource_group:2: `lab 2 root 5`"},
          {"lab 1 root 10\nunknown 2 root 5", "( " + lab + " )", "already in the tree"},
          {"ann 2 lab 5\nlab 1 root 10", "( " + lab + " )", "earlier line"},
          {"lab 1 root 10\nann 2 lab 5.5", "( " + lab + " )", "whole numbers"},
          {"lab 1 root 10\nann x lab 5", "( " + lab + " )", "whole numbers"},
          {"lab 1 root 10\nann lab 5", "( " + lab + " )", "an id"},
          {"lab 1 root -4", "shares = 0; }", "negative"},
          {"# tree\rlab 1 root 10\r", lab, "carriage returns"},
          {"lab 1 root 10\r\n", lab, "Windows line end"},
      });
}

TEST(ImportPbs, PastUsageIsNamedIfItCounts) {
  const std::string fair = std::string("fair_share: true") + prefixes;
  EXPECT_TRUE(holds(import_files({{"sched_config", fair}, {"usage", ""}}).err, {"usage import"}));
  EXPECT_EQ(import_files({{"usage", ""}}).err, "");
}

TEST(ImportPbs, UsageBelowOneCountsAsItIsUntilItDecays) {
  const TempFolder folder;
  const std::string config =
      folder.write("site.conf", import_config("fair_share: true\nunknown_shares: 1").out);
  const auto order_at = [&](const std::string& now) {
    const std::string snapshot = R"({"capacity": {"ncpus": 2}, "queues": [{"name": "Q"}],
      "usage": {"bob": 0}, "usage_as_of": 1000, "jobs": [{"id": "A", "queue": "Q", "user": "ann"},
      {"id": "B", "queue": "Q", "user": "bob"}], "now": )" +
                                 now + "}";
    return run_runorder({"order", "--json", "--config", config, "-"}, {.input = snapshot}).out;
  };
  const std::string fresh = order_at("87400");
  const std::string decayed = order_at("87401");
  EXPECT_TRUE(test_support::has_in_order(fresh, {"considered", R"("B")", R"("A")", "started"}));
  EXPECT_TRUE(test_support::has_in_order(decayed, {"considered", R"("A")", R"("B")", "started"}));
}

std::string window(const std::string& start, const std::string& end) {
  return R"({ start = "2027-)" + start + R"("; end = "2027-)" + end + R"("; })";
}

TEST(ImportPbs, DedicatedTimeIsReadAsPbsReadsIt) {
  const std::string march = window("03-02 09:05", "03-02 14:00");
  expect_translations(
      "dedicated_time",
      {
          {"3/2/2027 9:5 03/02/2027 14:00 upgrade", march},
          {"3/2/27 9:05 3/2/2027 14:00", march},
          {"3/2/2027 9:05 3/2/2027 24:00", window("03-02 09:05", "03-03 00:00")},
          {"2/30/2027 9:05 3/2/2027 14:00", march, "no such date"},
          {"3/2/2027 9:05 3/2/2027 9:05", window("03-02 09:05", "03-02 09:05:01"), "no length"},
          {"3/2/2027 9:05 3/1/2027 14:00", "always prime time.\nprime_queue", "ends before"},
          {"2027-03-02 9:05 2027-03-02 14:00", "always prime time.\nprime_queue", "MM/DD/YYYY"},
          {"3/2/2027 12:00 3/2/2027 16:00\n3/2/2027 9:05 3/2/2027 14:00\n"
           "3/2/2027 10:00 3/2/2027 11:00",
           march + ",\n  " + window("03-02 14:00", "03-02 16:00") + "\n)"},
      });
}

TEST(ImportPbs, AWindowWithATwoDigitEndYearHasNoEffect) {
  expect_translations("dedicated_time", {{"03/12/27 12:00 03/12/27 14:00",
                                          "always prime time.\nprime_queue", "four digits"}});
}

TEST(ImportPbs, HolidaysAreInlinedAndAStaleYearKeepsItsHours) {
  const Finished imported =
      import_files({{"holidays",
                     "YEAR 2017\nweekday 0600 1730\nfriday 0600 1200\nsunday none all\n359 Dec 25\n"
                     "Monday 0700 1800\n"}});
  EXPECT_TRUE(
      holds(imported.out, {R"(weekday = "06:00-17:30";)", R"(friday = "06:00-12:00";)",
                           R"(weekend = "all";)", R"(sunday = "none";)", "holiday_days = [359];"}));
  EXPECT_TRUE(holds(imported.err, {"holidays:6: "}));
  const Finished checked = run_runorder({"check", "--config", "-"}, {.input = imported.out});
  EXPECT_TRUE(holds(checked.out + checked.err, {"stale", "2017"}));
}

TEST(ImportPbs, ASitesTextStaysText) {
  const std::string name = "a\";/*\\";
  const Finished imported =
      import_files({{"sched_config", "log_filter: '*/ \r by_queue = true; \xe9 /*'\n\x1b[2J: 1"},
                    {"resource_group", name + " 1 root 1"}});
  ASSERT_EQ(imported.status, 0) << imported;
  EXPECT_EQ((imported.out + imported.err).find_first_of("\r\x1b"), std::string::npos);
  host::Instance instance(load_library(), {.config_text = imported.out});
  EXPECT_EQ(instance.get_rules(0).by_queue, 0);
  std::string names;
  instance.list_shares(0, [&](const runorder_share& share) { names += share.name; });
  EXPECT_TRUE(holds(names, {name}));
}

TEST(ImportPbs, WhatIsNoSchedPrivIsRefused) {
  const TempFolder folder;
  EXPECT_TRUE(is_refused(run_runorder({"import", "pbs", folder.path()}), {"sched_priv"}));
  EXPECT_TRUE(is_refused(run_runorder({"import", "pbs", folder.write("sched_config", "")}),
                         {"not a folder"}));
  folder.write("holidays/file", "");
  EXPECT_TRUE(is_refused(run_runorder({"import", "pbs", folder.path()}), {"holidays"}));
  EXPECT_TRUE(is_refused(import_config(std::string("\xFF\xFE"
                                                   "b\0y\0",
                                                   6)),
                         {"UTF-16"}));
  EXPECT_TRUE(is_refused(import_files({{"sched_config", "by_queue: true\nsort_by: multi_sort"}}),
                         {"sched_config:2", "Torque"}));
}

// As saved on Windows, with tabs, and without a final newline.
std::string roughened(std::string text) {
  boost::replace_all(text, "\n", "\r\n");
  boost::replace_all(text, " ", "\t");
  return "\xEF\xBB\xBF" + text.erase(text.find_last_not_of("\r\n") + 1);
}

std::string settings_of(const Finished& imported) {
  EXPECT_EQ(imported.status, 0) << imported;
  return imported.out.substr(0, imported.out.find("\n# These settings"));
}

TEST(ImportPbs, HowAFileWasSavedChangesNothing) {
  Files files{
      {"sched_config", "round_robin: \\\n true prime\njob_sort_key: \"mem LOW\"\nfair_share: 1\n"},
      {"holidays", "YEAR 2027\nsunday none all\nweekday 0600 1730\n"},
      {"resource_group", "lab 1 root 10\nann 2 lab 5\n"},
      {"dedicated_time", "3/2/2027 9:05 3/2/2027 14:00\n"},
  };
  const std::string clean = settings_of(import_files(files));
  for (auto& [name, text] : files) {
    text = roughened(text);
  }
  EXPECT_EQ(settings_of(import_files(files)), clean);
  EXPECT_TRUE(holds(clean, {"prime = true", "mem low", "17:30", "ann", "09:05"}));
}

TEST(ImportPbs, PublishedFilesImportHoweverTheyWereSaved) {
  SKIP_WITHOUT_SHARED("files/pbs");
  int imported = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(shared_path("files/pbs"))) {
    if (file.is_directory()) {
      continue;
    }
    SCOPED_TRACE(file.path());
    const std::string kind = file.path().parent_path().filename();
    const std::string name = file.path().filename();
    const std::string text = read_file(file.path());
    const Finished clean = import_files({{kind, text}});
    if (kind == "sched_config" &&
        (name.find("torque") != std::string::npos || name.starts_with("metacentrum"))) {
      EXPECT_TRUE(is_refused(clean, {"Torque"}));
    } else {
      EXPECT_EQ(settings_of(import_files({{kind, roughened(text)}})), settings_of(clean));
      ++imported;
    }
  }
  EXPECT_GE(imported, 13);
}

TEST(ImportPbs, TheStockFileImportsWithoutANote) {
  SKIP_WITHOUT_SHARED("files/pbs");
  const Finished imported = import_files(
      {{"sched_config", read_file(shared_path("files/pbs/sched_config/openpbs-2026"))}});
  EXPECT_TRUE(holds(imported.out, {"by_queue = true;", "express_queues = true;"}));
  EXPECT_EQ(imported.err, "");
}

}  // namespace
}  // namespace runorder
