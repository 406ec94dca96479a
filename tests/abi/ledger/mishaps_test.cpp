// What can go wrong with the ledger's file.
#include <sqlite3.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <random>

#include "tests/abi/site.h"
#include "tests/support/library.h"

namespace runorder::test_support {
namespace {

namespace fs = std::filesystem;

constexpr uid_t nobody = 65534;

// Another program with the file open.
class OtherProgram {
 public:
  OtherProgram(const std::string& path, const char* sql) {
    sqlite3_open(path.c_str(), &connection_);
    EXPECT_EQ(sqlite3_exec(connection_, sql, nullptr, nullptr, nullptr), SQLITE_OK);
  }
  OtherProgram(const OtherProgram&) = delete;
  OtherProgram& operator=(const OtherProgram&) = delete;
  ~OtherProgram() { sqlite3_close(connection_); }

 private:
  sqlite3* connection_ = nullptr;
};

struct stat status_of(const std::string& path) {
  struct stat status {};
  EXPECT_EQ(::stat(path.c_str(), &status), 0) << path;
  return status;
}

// Its ledger begins with 200 CPU-seconds for ann, charged up to t0 + 100.
class Mishaps : public testing::Test {
 protected:
  Mishaps() {
    Site site(config, ledger);
    site.running("a", "ann", 2, t0);
    site.run_and_save(t0 + 100);
  }

  double stored(std::string_view share) const {
    Site reader(config, ledger, RUNORDER_OPEN_READ_ONLY);
    reader.instance.save();
    return reader.share(share).total;
  }

  // It is reported, ordering goes on from current usage, and the file stays as it is.
  void expect_left_alone(std::string_view text) const {
    const std::string before = read_file(ledger);
    Site site(config, ledger);
    EXPECT_EQ(site.times_logged(text), 1U);
    site.running("r", "ann", 2, t0);
    site.queued("a", "ann");
    site.queued("b", "bob");
    EXPECT_EQ(site.run(t0 + 200), (Ids{"b", "a"}));
    EXPECT_TRUE(fails([&] { site.instance.save(); }, RUNORDER_STATE_ERROR, text));
    EXPECT_TRUE(fails([&] { site.set_usage("ann", 1, t0); }, RUNORDER_STATE_ERROR, ledger));
    EXPECT_EQ(site.times_logged(text), 1U);
    EXPECT_TRUE(read_file(ledger) == before);
  }

  host::InstanceOptions impatient() const {
    return {.config_text = config, .state_path = ledger, .lock_wait_ms = 1};
  }

  const host::Library library = load_library();
  TempFolder folder;
  std::string config = tree_policy();
  std::string ledger = folder.path("usage.db");
};

TEST_F(Mishaps, AFileThatIsNoDatabaseIsLeftAlone) {
  for (const std::string& text : {std::string("x"), std::string("notes\n"), std::string(8192, 0)}) {
    folder.write("usage.db", text);
    expect_left_alone("not a usage ledger");
  }
}

TEST_F(Mishaps, AnotherProgramsDatabaseIsLeftAlone) {
  fs::remove(ledger);
  OtherProgram(ledger, "PRAGMA journal_mode = WAL; CREATE TABLE notes (text)");
  expect_left_alone("not a usage ledger");
}

TEST_F(Mishaps, ANewerFormatIsLeftAlone) {
  OtherProgram(ledger, "PRAGMA user_version = 2");
  expect_left_alone("newer format 2");
}

TEST_F(Mishaps, ATruncatedFileIsLeftAlone) {
  for (const std::uintmax_t size : {8192, 5000, 100}) {
    fs::resize_file(ledger, size);
    expect_left_alone("damaged");
  }
}

TEST_F(Mishaps, NoChangedByteGivesOtherUsage) {
  const std::string good = read_file(ledger);
  int reported = 0;
  for (std::size_t at = 0; at < good.size(); at += is_sanitized ? 7 : 1) {
    if (good[at] == 0) continue;
    std::string bad = good;
    bad[at] = static_cast<char>(bad[at] ^ 0x10);
    folder.write("usage.db", bad);
    try {
      EXPECT_EQ(stored("ann"), 200) << "byte " << at;
    } catch (const host::Error& error) {
      EXPECT_EQ(error.status(), RUNORDER_STATE_ERROR) << error.what();
      ++reported;
    }
  }
  EXPECT_GT(reported, 10);
}

TEST_F(Mishaps, DamageUnderARunningHostIsNoticedAndMovingItAwayLosesNothing) {
  Site host(config, ledger);
  OtherProgram(ledger, "UPDATE shares SET total = 1; CREATE TABLE notes (text)");
  host.running("a", "ann", 2, t0);
  EXPECT_TRUE(fails([&] { host.run_and_save(t0 + 150); }, RUNORDER_STATE_ERROR, "checksum"));
  fs::rename(ledger, folder.path("damaged"));
  host.instance.save();
  EXPECT_EQ(stored("ann"), 300);
  EXPECT_EQ(host.times_logged("works again"), 1U);
}

TEST_F(Mishaps, AnEmptiedFileIsNotTakenInSilence) {
  fs::resize_file(ledger, 0);
  EXPECT_EQ(Site(config, ledger).times_logged("is an empty file"), 1U);
}

TEST_F(Mishaps, APathThatCannotHoldALedgerIsReported) {
  for (const auto& [path, text] : {std::pair{folder.path(), "not a plain file"},
                                   std::pair{folder.path("missing/db"), "folder exists"}}) {
    Site site(config, path);
    EXPECT_TRUE(fails([&] { site.instance.save(); }, RUNORDER_STATE_ERROR, text));
  }
}

TEST_F(Mishaps, ALedgerBehindALinkThatLeadsNowhereIsAddedToOnceItIsBack) {
  fs::create_symlink(folder.path("mounted"), folder.path("link"));
  Site host(config, folder.path("link"));
  host.running("a", "ann", 1, t0 + 100);
  host.run(t0 + 110);
  host.finished("b", "ann", 1, t0 + 110, t0 + 115);
  EXPECT_TRUE(fails([&] { host.run_and_save(t0 + 120); }, RUNORDER_STATE_ERROR, "a link"));
  fs::rename(ledger, folder.path("mounted"));
  host.instance.save();
  EXPECT_EQ(host.share("ann").total, 200 + 20 + 5);
}

TEST_F(Mishaps, NeitherMetricsNorTheLogAreWrittenOverIt) {
  for (const std::string key : {"metrics_file", "log_file"}) {
    const std::string text = key + " = \"" + ledger + "\";" + config;
    EXPECT_TRUE(fails([&] { Site(text, ledger).run_and_save(t0); }, RUNORDER_BAD_CONFIG, key));
  }
  EXPECT_EQ(stored("ann"), 200);
}

TEST_F(Mishaps, ALedgerThatWasLockedAtOpenIsAddedToOnceFree) {
  for (const std::string& each : {tree_policy(), flat_policy()}) {
    config = each;
    fs::remove(ledger);
    Site earlier(config, ledger);
    earlier.running("a", "ann", 2, t0);
    earlier.finished("old", "ann", 1, t0 - 500, t0);
    earlier.finished("c", "cy", 1, t0, t0 + 9);
    earlier.run_and_save(t0 + 100);

    auto lock = std::make_unique<OtherProgram>(ledger, "BEGIN EXCLUSIVE");
    Site host(impatient());
    host.running("a", "ann", 2, t0);
    host.finished("b", "bob", 1, t0 + 110, t0 + 120);
    EXPECT_TRUE(fails([&] { host.run_and_save(t0 + 150); }, RUNORDER_STATE_ERROR, "locked"));
    host.run(t0 + 200);
    lock.reset();
    host.instance.save();
    EXPECT_EQ(stored("ann"), 500 + 400);
    EXPECT_NEAR(host.share("ann").history, 900, 1);
    EXPECT_EQ(stored("bob"), 10);
    EXPECT_EQ(stored("cy"), 9);
  }
}

TEST_F(Mishaps, AHostThatWasLockedOutDoesNotRechargeWhatAnotherCharged) {
  auto lock = std::make_unique<OtherProgram>(ledger, "BEGIN EXCLUSIVE");
  Site locked_out(impatient());
  lock.reset();
  Site other(config, ledger);
  for (Site* site : {&locked_out, &other}) site->running("a", "ann", 2, t0);
  locked_out.run(t0 + 110);
  locked_out.run(t0 + 140);
  other.run_and_save(t0 + 130);
  locked_out.instance.save();
  locked_out.run_and_save(t0 + 150);
  EXPECT_EQ(stored("ann"), 300);
}

TEST_F(Mishaps, AFullDiskLosesNothing) {
  in_child([&] {
    Site site(config, ledger);
    for (int user = 0; user < 2000; ++user) site.running("j", std::to_string(user), 1, t0);
    site.run(t0 + 200);
    std::signal(SIGXFSZ, SIG_IGN);
    for (const rlim_t room : {rlim_t{0}, rlim_t{5000}, fs::file_size(ledger) + 4096}) {
      rlimit limit{room, RLIM_INFINITY};
      ::setrlimit(RLIMIT_FSIZE, &limit);
      const auto result = fails([&] { site.instance.save(); }, RUNORDER_STATE_ERROR, "disk");
      limit.rlim_cur = RLIM_INFINITY;
      ::setrlimit(RLIMIT_FSIZE, &limit);
      EXPECT_TRUE(result);
      EXPECT_EQ(stored("ann"), 200);
      EXPECT_EQ(stored("7"), 0);
    }
    site.instance.save();
  });
  EXPECT_EQ(stored("ann"), 200);
  EXPECT_EQ(stored("7"), 100);
}

TEST_F(Mishaps, AReadOnlyFolderLosesNothing) {
  in_child([&] {
    Site site(config, ledger);
    if (::geteuid() == 0) {  // root may write anywhere
      ASSERT_EQ(::chown(folder.path().c_str(), nobody, nobody), 0);
      ASSERT_EQ(::chown(ledger.c_str(), nobody, nobody), 0);
      ASSERT_EQ(::setuid(nobody), 0);
    }
    fs::permissions(folder.path(), fs::perms::owner_read | fs::perms::owner_exec);
    site.running("a", "ann", 2, t0);
    EXPECT_TRUE(fails([&] { site.run_and_save(t0 + 150); }, RUNORDER_STATE_ERROR, "folder"));
    fs::permissions(folder.path(), fs::perms::owner_all);
    site.instance.save();
  });
  EXPECT_EQ(stored("ann"), 300);
}

TEST_F(Mishaps, OnlyItsOwnerCanWriteIt) {
  const mode_t mask = ::umask(0);
  Site(config, folder.path("new")).instance.save();
  ::umask(mask);
  EXPECT_EQ(status_of(folder.path("new")).st_mode & ALLPERMS, 0600U);
  ::chmod(ledger.c_str(), 0666);
  Site(config, ledger).instance.save();
  EXPECT_EQ(status_of(ledger).st_mode & ALLPERMS, 0644U);
}

TEST_F(Mishaps, ALedgerThatRootCreatesBelongsToTheFoldersOwner) {
  if (::chown(folder.path().c_str(), nobody, nobody) != 0) GTEST_SKIP() << "needs root";
  Site(config, folder.path("new")).instance.save();
  EXPECT_EQ(status_of(folder.path("new")).st_uid, nobody);
}

TEST_F(Mishaps, WalModeIsTurnedOffAgain) {
  constexpr std::size_t journal_byte = 18;  // 1: rollback journal; 2: WAL
  OtherProgram(ledger, "PRAGMA journal_mode = WAL");
  ASSERT_EQ(read_file(ledger).at(journal_byte), 2);
  Site(config, ledger).instance.save();
  EXPECT_EQ(read_file(ledger).at(journal_byte), 1);
  EXPECT_EQ(stored("ann"), 200);
}

TEST_F(Mishaps, ReadingAndIdleSavesWriteNothing) {
  const std::string before = read_file(ledger);
  Site reader(config, ledger, RUNORDER_OPEN_READ_ONLY);
  reader.running("a", "ann", 2, t0);
  reader.run_and_save(t0 + 500);
  Site(config, ledger).instance.save();
  EXPECT_TRUE(read_file(ledger) == before);
  Site(config, folder.path("absent"), RUNORDER_OPEN_READ_ONLY).run_and_save(t0);
  EXPECT_FALSE(exists(folder.path("absent")));
}

TEST_F(Mishaps, ProcessesRacingOnANewFileChargeOnce) {
  fs::remove(ledger);
  std::array<pid_t, 4> children{};
  for (pid_t& child : children) {
    if ((child = ::fork()) != 0) continue;
    try {
      for (int second = 1; second <= 25; ++second) {
        Site site(config, ledger);
        site.running("a", "ann", 2, t0);
        site.run_and_save(t0 + second);
      }
      ::_exit(0);
    } catch (const host::Error&) {
      ::_exit(1);
    }
  }
  for (const pid_t child : children) {
    int status = -1;
    ::waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
  EXPECT_EQ(stored("ann"), 50);
}

// Saves for ever, and after each save writes the seconds charged so far to the pipe.
[[noreturn]] void save_until_killed(const std::string& config, const std::string& ledger, int pipe,
                                    std::int64_t seconds) {
  try {
    Site site(config, ledger);
    site.running("a", "ann", 2, t0);
    for (int user = 0; user < 100; ++user) site.running("j", std::to_string(user), 1, t0);
    while (::write(pipe, &seconds, sizeof seconds) > 0) site.run_and_save(t0 + ++seconds);
  } catch (const host::Error&) {
    ::_exit(1);
  }
  ::_exit(2);
}

TEST_F(Mishaps, KillsDuringSavesLoseNothingAcknowledged) {
  const int kills = is_sanitized ? 50 : 1000;
  std::mt19937 random(1);
  std::int64_t seconds = 100;
  int within_a_transaction = 0;
  for (int kill = 0; kill < kills || (within_a_transaction == 0 && kill < 10 * kills); ++kill) {
    std::array<int, 2> pipe{};
    ASSERT_EQ(::pipe(pipe.data()), 0);
    const pid_t child = ::fork();
    ASSERT_GE(child, 0);
    if (child == 0) save_until_killed(config, ledger, pipe[1], seconds);
    ::close(pipe[1]);
    std::int64_t acknowledged = 0;
    const auto read_next = [&] { return ::read(pipe[0], &acknowledged, sizeof acknowledged) > 0; };
    read_next();
    if (kill % 2 == 0) read_next();
    ::usleep(static_cast<useconds_t>(random() % 3000));
    ::kill(child, SIGKILL);
    int status = 0;
    ::waitpid(child, &status, 0);
    ASSERT_TRUE(WIFSIGNALED(status));
    while (read_next()) {
    }
    ::close(pipe[0]);
    within_a_transaction += exists(ledger + "-journal") ? 1 : 0;

    seconds = static_cast<std::int64_t>(stored("ann")) / 2;
    ASSERT_TRUE(seconds == acknowledged || seconds == acknowledged + 1) << "kill " << kill;
    ASSERT_EQ(stored("99"), seconds - 100);
  }
  EXPECT_GT(within_a_transaction, 0);
  RecordProperty("kills_within_a_transaction", within_a_transaction);
}

// Never make these files again: they stand for the ledgers that sites have.
TEST(LedgerFixture, FormatOneOpensWhole) {
  const TempFolder folder;
  const std::string fixtures = source_path("tests/abi/fixtures/");
  Site site(
      host::InstanceOptions{.config_path = fixtures + "format-1.conf",
                            .state_path = folder.write("db", read_file(fixtures + "format-1.db"))});
  site.instance.save();
  site.set_cpus(2);
  site.running("a", "ann", 1, t0);
  site.queued("first");
  site.queued("second").queue = site.table.add_queue("q2");
  site.queued("bad");
  EXPECT_EQ(site.run(t0 + 100), Ids{"second"});
  EXPECT_EQ(site.reason("bad"), "set_aside");
  EXPECT_EQ(site.share("ann").history, 100);
  EXPECT_EQ(site.share("bob").history, 7200);
  EXPECT_EQ(site.share("physics").history, 7300);
  EXPECT_EQ(site.share("bob", t0 + day + 101).history, 3600);
  EXPECT_EQ(site.share("astro").total, 100);
  EXPECT_NEAR(site.share("astro").history, 100 * (1 - 50.0 / 3600), 1e-9);
}

}  // namespace
}  // namespace runorder::test_support
