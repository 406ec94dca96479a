#pragma once

#include <string>
#include <string_view>

namespace runorder::test_support {

// A new empty folder, removed with its contents at the end of the scope.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  const std::string& path() const { return path_; }
  std::string path(std::string_view name) const { return path_ + "/" + std::string(name); }
  // Makes any folders on the way, and returns the file's path.
  std::string write(std::string_view name, std::string_view content) const;

 private:
  std::string path_;
};

// Throws if the file cannot be opened.
std::string read_file(const std::string& path);
bool exists(const std::string& path);

// Paths below the checkout, the build folder, and the folder `shared` beside the checkout.
std::string source_path(std::string_view relative);
std::string build_path(std::string_view relative);
std::string shared_path(std::string_view relative);

}  // namespace runorder::test_support

// Other people's files stay out of the project, so a test that reads them may have to be skipped.
#define SKIP_WITHOUT_SHARED(relative)                                                     \
  if (!::runorder::test_support::exists(::runorder::test_support::shared_path(relative))) \
  GTEST_SKIP() << "there is no ../shared/" << (relative)
