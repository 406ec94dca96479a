// `runorder usage` and `runorder shares --state`, as an administrator runs them.
#include "tests/abi/site.h"
#include "tests/support/process.h"

namespace runorder::test_support {
namespace {

std::string capture(const std::string& name) {
  return read_file(source_path("tests/abi/fixtures/" + name));
}

class UsageCommand : public testing::Test {
 protected:
  Finished usage(std::vector<std::string> words, const std::string& input = "") const {
    words.insert(words.begin(), "usage");
    words.insert(words.end(), {"--config", folder.write("site.conf", config), "--state", ledger,
                               "--at", std::to_string(t0)});
    return run_runorder(words, {.input = input});
  }
  void succeed(const std::vector<std::string>& words, const std::string& input = "") const {
    const Finished finished = usage(words, input);
    EXPECT_EQ(finished.status, 0) << finished;
  }
  void refuse(const std::vector<std::string>& words, const std::string& input, int status,
              std::string_view text) const {
    const Finished finished = usage(words, input);
    EXPECT_EQ(finished.status, status) << finished;
    EXPECT_TRUE(has(finished.err, text));
  }
  double history(std::string_view share) const {
    return Site(config, ledger, RUNORDER_OPEN_READ_ONLY).share(share).history;
  }

  TempFolder folder;
  std::string ledger = folder.path("usage.db");
  std::string config = tree_policy(R"(tree = (
      { name = "physics"; shares = 60; }, { name = "biology"; shares = 40; },
      { name = "alice"; parent = "physics"; shares = 30; },
      { name = "bob"; parent = "physics"; shares = 10; },
      { name = "carol"; parent = "biology"; shares = 1; } );)");
};

TEST_F(UsageCommand, SetChangesTheOrderOfARunningHost) {
  Site host(config, ledger);
  host.queued("a", "alice");
  host.queued("c", "carol");
  host.run_and_save(t0);
  EXPECT_EQ(host.order(), (Ids{"a", "c"}));
  succeed({"set", "alice", "7200"});
  host.instance.save();
  EXPECT_EQ(host.run(t0 + 1), (Ids{"c", "a"}));
}

TEST_F(UsageCommand, SharesShowsTargetAgainstDeliveredWhileAHostRuns) {
  Site host(config, ledger);
  host.running("a", "alice", 1, t0 - 100);
  host.running("c", "carol", 3, t0 - 100);
  host.run_and_save(t0);
  const std::string snapshot =
      R"({"now": 1799056800, "capacity": {"ncpus": 1}, "queues": [], "jobs": []})";
  const std::vector<std::string> words{"shares",  "--config", folder.write("c", config),
                                       "--state", ledger,     "-"};
  const Finished shares = run_runorder(words, {.input = snapshot});
  const std::string line = shares.out.substr(shares.out.find("biology"), 60);
  EXPECT_TRUE(has(line, "39.6%"));
  EXPECT_TRUE(has(line, "75"));
  folder.write("usage.db", "damaged");
  EXPECT_EQ(run_runorder(words, {.input = snapshot}).status, 1);
}

TEST_F(UsageCommand, ImportReadsPbsfs) {
  succeed({"import", "-"}, capture("pbsfs.txt"));
  EXPECT_EQ(history("alice"), 7200);
  EXPECT_EQ(history("physics"), 8100);
  EXPECT_EQ(history("TREEROOT"), 44100);
}

TEST_F(UsageCommand, WhatPbsHasChargedARunningJobIsNotChargedAgain) {
  succeed({"import", "-"}, capture("pbsfs.txt"));
  Site host(config, ledger);
  host.running("a", "alice", 1, t0 - 5000);
  host.run(t0 + 10);
  EXPECT_EQ(host.share("alice").history, 7210);
}

TEST_F(UsageCommand, ImportReadsPbsfsForOneEntity) {
  succeed({"import", "-"}, capture("pbsfs-g-alice.txt"));
  EXPECT_EQ(history("TREEROOT"), 7200);
}

TEST_F(UsageCommand, ImportReadsUnlistedEntitiesAndAnyLineEnds) {
  succeed({"import", "-"},
          "\xEF\xBB\xBF"
          "TREEROOT  : Grp: -1     cgrp: 0    Shares: -1     Usage: 9      Perc: 100.000%\r\n\r\n"
          "unknown   : Grp: 0      cgrp: 1    Shares: 10     Usage: 9      Perc:  9.091%\r"
          "staff:a-long-name: Grp: 1      cgrp: -1   Shares: 1\tUsage: 123456789012 Perc:  4.5%\r\n"
          "dave      : Grp: 1      cgrp: -1   Shares: 1      Usage: 1      Perc:  4.5%");
  EXPECT_EQ(history("staff:a-long-name"), 123456789012);
  EXPECT_EQ(history("unknown"), 123456789012);
}

TEST_F(UsageCommand, ResetTakesAShareAGroupOrAll) {
  succeed({"import", "-"}, capture("pbsfs.txt"));
  succeed({"reset", "bob"});
  EXPECT_EQ(history("physics"), 7200);
  succeed({"reset", "physics"});
  EXPECT_EQ(history("TREEROOT"), 36000);
  refuse({"reset"}, "", 2, "--all");
  refuse({"reset", "alcie"}, "", 1, "no share \"alcie\"");
  succeed({"reset", "--all"});
  EXPECT_EQ(history("TREEROOT"), 0);
}

TEST_F(UsageCommand, APrefixStandsForTheIdentifiersUnderIt) {
  config = flat_policy(R"(shares = ( { id = "UserA*"; } );)");
  succeed({"reset", "UserA*"});
  for (const char* share : {"UserA1", "UserA2", "UserB"}) succeed({"set", share, "5"});
  refuse({"set", "UserA*", "5"}, "", 1, "is a prefix");
  succeed({"reset", "UserA*"});
  EXPECT_EQ(history("UserA1") + history("UserA2"), 0);
  EXPECT_DOUBLE_EQ(history("UserB"), 5);
}

TEST_F(UsageCommand, AnExportImportsToTheSameFigures) {
  for (const std::string& each : {std::string(config), flat_policy()}) {
    config = each;
    succeed({"set", "alice", "0.1"});
    succeed({"set", "a \"b\"\\\n", "1e20"});
    const std::string exported = usage({"export"}).out;
    succeed({"set", "alice", "5"});
    succeed({"set", "bob", "5"});
    succeed({"import", "-"}, exported);
    EXPECT_DOUBLE_EQ(history("alice"), 0.1);
    EXPECT_DOUBLE_EQ(history("bob"), 5);
    succeed({"import", "--replace", "-"}, exported);
    EXPECT_EQ(usage({"export"}).out, exported);
  }
}

TEST_F(UsageCommand, NamesThatAreNotUtf8SurviveAnExport) {
  succeed({"set", "m\xfcller", "1"});
  succeed({"set", "m\xf6ller", "2"});
  succeed({"set", "m\xef\xbf\xbdller", "3"});
  const std::string exported = usage({"export"}).out;
  ledger = folder.path("other.db");
  succeed({"import", "-"}, exported);
  EXPECT_EQ(history("m\xfcller"), 1);
  EXPECT_EQ(history("m\xf6ller"), 2);
  EXPECT_EQ(history("m\xef\xbf\xbdller"), 3);
  refuse({"import", "-"}, R"({"shares": [{"policy": "p", "name_hex": "6", "history": 1}]})", 1,
         "name_hex");
}

TEST_F(UsageCommand, ARunningJobIsChargedOnceAcrossAMoveToANewLedger) {
  const auto cycle = [this](std::int64_t now) {
    Site host(config, ledger);
    host.running("a", "alice", 1, t0 - 5000);
    host.run_and_save(now);
  };
  cycle(t0 - 60);
  const Finished exported = run_runorder(
      {"usage", "export", "--config", "-", "--state", ledger, "--at", std::to_string(t0 - 60)},
      {.input = config});
  ledger = folder.path("other.db");
  succeed({"import", "-"}, exported.out);
  cycle(t0 + 10);
  EXPECT_EQ(history("alice"), 5010);
}

TEST_F(UsageCommand, ReplacingWithAnExportOfNoUsageResetsAll) {
  const std::string exported = usage({"export"}).out;
  succeed({"set", "alice", "5"});
  succeed({"import", "--replace", "-"}, exported);
  EXPECT_EQ(history("alice"), 0);
}

TEST_F(UsageCommand, BadInputChangesNothing) {
  succeed({"set", "alice", "5"});
  const std::string before = read_file(ledger);
  const std::string alice = R"({"policy": "p", "name": "alice", "history": 1})";
  refuse({"set", "physics", "1"}, "", 1, "is a group");
  refuse({"set", "alice", "nan"}, "", 2, "AMOUNT");
  refuse({"set", "alice", "1", "--policy", "other"}, "", 1, "it has p");
  refuse({"import", "-"}, "", 1, "no usage");
  refuse({"import", "-"}, capture("pbsfs-t.txt"), 1, "<stdin>:1:");
  refuse({"import", "-"}, capture("pbsfs.txt") + "dave : Grp: 1 cgrp: -1 Sha", 1, "<stdin>:9:");
  refuse({"import", "-"}, "x : Grp: 0 cgrp: 5 Shares: 1 Usage: 1,200 Perc: 1%", 1, "1,200");
  refuse({"import", "-"}, "{\n\"shares\": [,", 1, "<stdin>:2:");
  refuse({"import", "-"}, "{\"shares\": [" + alice + "," + alice + "]}", 1, "twice");
  refuse({"import", "-"},
         "{\"shares\": [" + alice + R"(, {"policy": "q", "name": "b", "history": 1}]})", 1,
         "no policy \"q\"");
  EXPECT_TRUE(read_file(ledger) == before);
}

TEST_F(UsageCommand, SeveralPoliciesNeedAChoice) {
  config = R"(policies = ( { name = "one"; }, { name = "two"; } );)";
  refuse({"set", "alice", "1"}, "", 2, "one, two");
  succeed({"set", "alice", "1", "--policy", "two"});
  EXPECT_TRUE(has(usage({"export"}).out, "\"two\""));
}

TEST_F(UsageCommand, ALedgerIsNeededAndMustBeSound) {
  EXPECT_EQ(run_runorder({"usage", "export", "--config", "-"}, {.input = config}).status, 2);
  folder.write("usage.db", "damaged");
  refuse({"export"}, "", 1, "left as it is");
  refuse({"reset", "--all"}, "", 1, "left as it is");
}

}  // namespace
}  // namespace runorder::test_support
