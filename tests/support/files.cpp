#include "tests/support/files.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace runorder::test_support {

namespace fs = std::filesystem;

TempFolder::TempFolder() : path_(fs::temp_directory_path() / "runorder-test-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string TempFolder::write(std::string_view name, std::string_view content) const {
  std::string file = path(name);
  fs::create_directories(fs::path(file).parent_path());
  std::ofstream out(file, std::ios::binary);
  if (!(out << content << std::flush)) throw std::runtime_error("cannot write " + file);
  return file;
}

std::string read_file(const std::string& path) {
  const std::ifstream in(path, std::ios::binary);
  if (!in) throw std::runtime_error("cannot read " + path);
  std::ostringstream content;
  content << in.rdbuf();
  return content.str();
}

bool exists(const std::string& path) { return fs::exists(path); }

std::string source_path(std::string_view relative) {
  return fs::path(RUNORDER_SOURCE_DIR) / relative;
}

std::string build_path(std::string_view relative) {
  return fs::path(RUNORDER_BUILD_DIR) / relative;
}

std::string shared_path(std::string_view relative) {
  return fs::path(RUNORDER_SOURCE_DIR).parent_path() / "shared" / relative;
}

}  // namespace runorder::test_support
