#include <gtest/gtest.h>

#include <filesystem>
#include <sstream>

#include "tests/support/files.h"
#include "tests/support/process.h"

namespace runorder::test_support {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> pages() {
  std::vector<fs::path> found{source_path("README.md")};
  for (const fs::directory_entry& entry : fs::directory_iterator(source_path("docs"))) {
    if (entry.path().extension() == ".md") {
      found.push_back(entry.path());
    }
  }
  return found;
}

std::vector<std::string> between(const std::string& text, const std::string& open,
                                 const std::string& close) {
  std::vector<std::string> parts;
  for (auto start = text.find(open); start != std::string::npos; start = text.find(open, start)) {
    start += open.size();
    parts.push_back(text.substr(start, text.find(close, start) - start));
  }
  return parts;
}

std::vector<std::string> blocks(const fs::path& page, const std::string& language) {
  return between(read_file(page), "```" + language + "\n", "```");
}

// In a folder that holds conf/ and the given site.conf.
Finished run_script(const std::string& script, const std::string& config) {
  const TempFolder folder;
  folder.write("site.conf", config);
  fs::create_directory_symlink(source_path("conf"), folder.path("conf"));
  return run_program({"sh", "-ec", "PATH=\"$0:$PATH\"\n" + script, build_path("bin")},
                     {.folder = folder.path()});
}

TEST(Manual, EveryLinkLeadsToAFileAndTheReadmeToEveryPage) {
  const std::string readme = read_file(source_path("README.md"));
  for (const fs::path& page : pages()) {
    for (const std::string& link : between(read_file(page), "](", ")")) {
      const fs::path target = page.parent_path() / link.substr(0, link.find('#'));
      EXPECT_TRUE(link.starts_with("http") || fs::exists(target)) << page << ": " << link;
    }
    const std::string link = "(docs/" + page.filename().string() + ")";
    EXPECT_TRUE(page.filename() == "README.md" || readme.find(link) != std::string::npos) << page;
  }
}

TEST(Manual, EveryConfigurationLoads) {
  int loaded = 0;
  for (const fs::path& page : pages()) {
    for (const std::string& config : blocks(page, "libconfig")) {
      const Finished check = run_script("runorder check --config site.conf", config);
      EXPECT_EQ(check.status, 0) << page << '\n' << config << check;
      ++loaded;
    }
  }
  EXPECT_GE(loaded, 8);
}

TEST(Manual, TheFirstPolicyRunsAndSplitsAsItSays) {
  const fs::path page = source_path("docs/first-policy.md");
  std::string script;
  for (const std::string& commands : blocks(page, "sh")) {
    script += commands;
  }
  const Finished finished =
      run_script(script + "test -s report.html", blocks(page, "libconfig").at(0));
  EXPECT_EQ(finished.status, 0) << finished;
  for (const char* part : {"60.0%", "30.0%", "10.0%"}) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, part, finished.out);
  }
}

TEST(Manual, TheReadmeShowsWhatItsCommandsPrint) {
  const std::vector<std::string> sessions = blocks(source_path("README.md"), "console");
  ASSERT_FALSE(sessions.empty());
  for (const std::string& session : sessions) {
    const std::size_t line_end = session.find('\n');
    const Finished finished = run_script(session.substr(2, line_end - 2), "");
    EXPECT_EQ(finished.out, session.substr(line_end + 1)) << finished;
  }
}

}  // namespace
}  // namespace runorder::test_support
