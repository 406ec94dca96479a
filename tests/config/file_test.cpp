// The file as a whole: its syntax, libconfig's traps, and the limits on size.
#include <sys/stat.h>

#include <clocale>
#include <filesystem>
#include <random>
#include <thread>

#include "plugin/config/reader_limits.h"
#include "tests/config/loading.h"
#include "tests/support/files.h"

namespace runorder {
namespace {

using namespace std::string_literals;
using test_support::TempFolder;

std::string file_error(const std::string& path) {
  return error_from([&] { load_config_file(path); });
}

TEST(ConfigFile, ReadsTheSameHoweverItIsSavedOrTyped) {
  for (const char* text : {
           "by_queue = true;\nsort_keys = [\"ncpus low\"];\n",
           "\xef\xbb\xbf"
           "by_queue = true;\r\n# note\r\nsort_keys = [\"ncpus low\"];\r\n",
           "# note\rby_queue = true;\rsort_keys = [\"ncpus low\"];\r",
           "\tby_queue\t:\tTRUE\n\n\nsort_keys = (\"ncpus  LOW\",) // no final newline",
           "/* \" # */ by_queue = True, sort_keys = \"ncpus \"\n \"low\" # \" /* caf\xe9",
       }) {
    const Rules rules = load(text).config.rules.non_prime;
    EXPECT_TRUE(rules.by_queue) << text;
    ASSERT_EQ(rules.sort_keys.size(), 1) << text;
    EXPECT_EQ(rules.sort_keys[0].variable.field, Field::ncpus) << text;
    EXPECT_EQ(rules.sort_keys[0].direction, Direction::low) << text;
  }
}

TEST(ConfigFile, TextKeepsWhatLooksLikeSyntax) {
  EXPECT_EQ(load(R"(prime_queue_prefix = "# // /* \" \\ \x41 5000000000 [,] @include";)")
                .config.prime_queue_prefix,
            R"(# // /* " \ A 5000000000 [,] @include)");
}

TEST(ConfigFile, IntegersDoNotWrap) {
  EXPECT_TRUE(has(error_of("backfill_depth = 4294967297;"), "backfill_depth is 4294967297;"));
  EXPECT_TRUE(has(error_of("express_priority = 0xFFFFFFFF;"), "is 4294967295;"));
  EXPECT_TRUE(has(error_of("max_job_check = 99999999999999999999L;"), "up to 18 digits"));
  EXPECT_EQ(load("max_wait_seconds = 3000000000;").config.rules.prime.max_wait_seconds, 3000000000);
  EXPECT_EQ(load("backfill_depth = 010L;").config.rules.prime.backfill_depth, 10);
  EXPECT_EQ(load("express_priority = -2147483648;").config.rules.prime.express_priority, INT32_MIN);
}

TEST(ConfigFile, NothingIsLostInSilence) {
  for (const auto& [text, error] : std::vector<std::pair<std::string, std::string>>{
           {"@include \"/\"\n", "@include is not supported"},
           {"/* open\nby_queue = true;", "this comment is never closed"},
           {"/* open\nby_queue = true; /* note */", "this comment is not closed before the next"},
           {"\"\nby_queue = true;", "a quote is not closed"},
           {"log_file = \"a\\\";\nstate_file = \"b\";", "a quote is not closed"},
           {"\0by_queue = true;"s, "the file has a NUL byte"},
           {"log_file = \"a\\x00b\";", "text cannot hold \\x00"},
           {"log_file = \"caf\xe9\";", "this text is not UTF-8"},
           {"site_resources = [\"a\" \"b\"];", R"("\"b\"" is out of place; expected a comma)"},
           {"backfill_depth = 2.9;", "backfill_depth is 2.9; write a whole number"},
           {"round_robin = false;", "\"round_robin\" is already set on line 1"},
           {"by_queue = yes;", "\"yes\" is no value for \"by_queue\"; write true or false"},
           {"by_queue true;", "\"by_queue\" is not followed by ="},
           {"by_queue = ;", "\";\" is out of place; expected a value for \"by_queue\""},
           {"max_wait_seconds = 10m;", "\"10m\" is no value"},
           {"log_file = 'a';", "\"'\" is out of place; put text in double quotes"},
           {"log_file = \xe2\x80\x9c"
            "a\xe2\x80\x9d;",
            "a character that is not ASCII"},
           {"queues = ( { name = \"a\"; );",
            "\")\" is out of place; expected a key, or } for the bracket on line 2"},
           {"queues = (", "the file ends too soon"},
           {"}", "\"}\" is out of place"}}) {
    for (const char* line_end : {"\n", "\r\n", "\r"}) {
      EXPECT_TRUE(has(error_of("round_robin = true;"s + line_end + text), "site.conf:2: " + error));
    }
  }
}

TEST(ConfigFile, AnEntryIsReportedOnItsOwnLine) {
  EXPECT_TRUE(
      has(error_of("/*\n*/ sort_keys = [\n\"ncpus low\",\n\"oops\"\n\n];"), "site.conf:4: "));
  EXPECT_TRUE(has(error_of(repeated("\n", 70000) + "oops = 1;"), "site.conf:70001: "));
}

TEST(ConfigFile, LeavesTheThreadsLocaleAlone) {
  locale_t own = ::newlocale(LC_ALL_MASK, "C.UTF-8", nullptr);
  ASSERT_NE(own, nullptr);
  locale_t before = ::uselocale(own);
  load("by_queue = true;");
  EXPECT_EQ(::uselocale(before), own);
  ::freelocale(own);
}

TEST(ConfigFile, MustBeARegularFile) {
  const TempFolder folder;
  ASSERT_EQ(::mkfifo(folder.path("pipe").c_str(), 0600), 0);
  EXPECT_EQ(file_error(folder.path()),
            folder.path() + ": the file is a directory; name a regular file");
  EXPECT_TRUE(has(file_error(folder.path("pipe")), "is a pipe, socket or device"));
  EXPECT_TRUE(has(file_error(folder.path("absent")), "cannot be read: No such file"));
  EXPECT_TRUE(has(file_error(folder.write("a.conf", "\nholidays = \"pipe\";")),
                  "a.conf:2: the holidays file \"" + folder.path("pipe") + "\" is a pipe"));
  EXPECT_TRUE(has(error_of("timezone = \"" + folder.path("pipe") + "\";"), "name a zone"));
  folder.write("utf16", "\xff\xfeY\0E\0A\0R\0"s);
  EXPECT_TRUE(has(file_error(folder.write("b.conf", "holidays = \"utf16\";")), "save it as UTF-8"));
}

TEST(ConfigFile, RefusesWhatIsPastTheLimits) {
  const TempFolder folder;
  std::filesystem::resize_file(folder.write("big", ""), limits::config_bytes + 1);
  EXPECT_TRUE(has(file_error(folder.path("big")), "larger than the limit of 64 MiB"));
  EXPECT_TRUE(has(file_error(folder.write("a.conf", "holidays = \"big\";")), "limit of 1 MiB"));
  EXPECT_TRUE(has(error_of("a = " + repeated("(", 1'000'000)), "nested more than 16 deep"));
  EXPECT_TRUE(has(error_of(repeated("a = {", 100'000)), "nested more than 16 deep"));
  EXPECT_TRUE(has(error_of(numbered("k# = 1;", 101)), "more than 100 keys"));
  EXPECT_LT(error_of(repeated("k", 1'000'000) + " = 1;").size(), 1000);
}

TEST(ConfigFile, RelativePathsStartAtItsFolder) {
  const TempFolder folder;
  const std::string path = folder.write(
      "etc/site.conf", R"(state_file = "usage.db"; log_file = "/var/log/a"; log_level = "Debug";)");
  const PluginSettings plugin = load_config_file(std::filesystem::relative(path)).plugin;
  EXPECT_EQ(std::filesystem::path(plugin.state_file).lexically_normal(),
            folder.path("etc/usage.db"));
  EXPECT_EQ(plugin.log_file, "/var/log/a");
  EXPECT_EQ(plugin.metrics_file, "");
  EXPECT_EQ(plugin.log_level, LogLevel::debug);
  EXPECT_EQ(load_config_text(R"(log_file = "a";)", "").plugin.log_file,
            std::filesystem::current_path() / "a");
}

TEST(ConfigFile, SeveralThreadsLoadAtOnce) {
  std::array<Time, 4> ends{};
  std::vector<std::jthread> threads;
  threads.reserve(ends.size());
  for (Time& end : ends) {
    threads.emplace_back([&end] {
      for (int round = 0; round < 50; ++round) {
        end = load_config_file(test_support::source_path("conf/backfill.conf"))
                  .config.calendar.period_at(utc(2027, 1, 4, 15))
                  .end;
      }
    });
  }
  threads.clear();
  EXPECT_EQ(std::ranges::count(ends, utc(2027, 1, 4, 22, 30)), ends.size());
}

// libconfig's own "syntax error" would mean that something slipped past the check before it.
TEST(ConfigFile, ADamagedFileLoadsOrGetsOneOfOurMessages) {
  const std::string_view letters = "\"\\/*#@{}[]();,=:.-+eLx09 \n";
  std::mt19937 random(2);
  for (const std::string name : {"backfill", "fair-share", "round-robin", "share-tree"}) {
    const std::string path = test_support::source_path("conf/" + name + ".conf");
    const std::string original = test_support::read_file(path);
    for (int round = 0; round < 500; ++round) {
      std::string text = original;
      for (int edit = 0; edit < 3; ++edit) {
        const std::size_t at = random() % text.size();
        const std::size_t dropped = random() % 3;
        text.replace(at, dropped, 1, letters[random() % letters.size()]);
      }
      const std::string error = error_from([&] { load_config_text(text, path); });
      ASSERT_TRUE(error == "(accepted)" || (error.starts_with(path + ":") && has(error, "; ")))
          << error;
      ASSERT_FALSE(has(error, "syntax error")) << text;
    }
  }
}

}  // namespace
}  // namespace runorder
