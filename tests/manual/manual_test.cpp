#include <gtest/gtest.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/support/text.h"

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

std::vector<std::string> blocks(const fs::path& page, const std::string& language) {
  return between(read_file(page), "```" + language + "\n", "```");
}

// As in a link to a heading.
std::vector<std::string> anchors_of(const fs::path& page) {
  std::vector<std::string> anchors;
  for (const std::string& heading : between(read_file(page), "# ", "\n")) {
    std::string& anchor = anchors.emplace_back();
    for (const unsigned char letter : heading) {
      if (letter == ' ' || letter == '-') anchor += '-';
      if (std::isalnum(letter) != 0) anchor += static_cast<char>(std::tolower(letter));
    }
  }
  return anchors;
}

TEST(Manual, EveryLinkLeadsSomewhereAndTheReadmeToEveryPage) {
  const std::string readme = read_file(source_path("README.md"));
  for (const fs::path& page : pages()) {
    for (const std::string& link : between(read_file(page), "](", ")")) {
      if (link.starts_with("http")) continue;
      const std::size_t mark = link.find('#');
      const fs::path target = mark == 0 ? page : page.parent_path() / link.substr(0, mark);
      ASSERT_TRUE(fs::exists(target)) << page << ": " << link;
      if (mark == std::string::npos) continue;
      EXPECT_NE(std::ranges::count(anchors_of(target), link.substr(mark + 1)), 0)
          << page << ": " << link;
    }
    const std::string link = "(docs/" + page.filename().string() + ")";
    EXPECT_TRUE(page.filename() == "README.md" || readme.find(link) != std::string::npos) << page;
  }
}

TEST(Manual, EveryConfigurationLoads) {
  int loaded = 0;
  for (const fs::path& page : pages()) {
    for (const std::string& config : blocks(page, "libconfig")) {
      const Finished check = run_runorder({"check", "--config", "-"}, {.input = config});
      EXPECT_EQ(check.status, 0) << page << '\n' << config << check;
      ++loaded;
    }
  }
  EXPECT_GE(loaded, 8);
}

TEST(Manual, TheSmallestSnapshotIsOrdered) {
  const Finished order =
      run_runorder({"order", "--config", "/dev/null", "-"},
                   {.input = blocks(source_path("docs/command.md"), "json").at(0)});
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "1 starting", order.out) << order;
}

}  // namespace
}  // namespace runorder::test_support
