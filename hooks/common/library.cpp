#include "hooks/common/library.h"

#include <dlfcn.h>
#include <link.h>

#include <filesystem>

#include "hooks/common/error.h"

namespace runorder::host {
namespace {

namespace fs = std::filesystem;

fs::path own_folder() {
  static const char anchor = 0;
  Dl_info info{};
  void* map = nullptr;
  const bool found = dladdr1(&anchor, &info, &map, RTLD_DL_LINKMAP) != 0;
  const std::string module = found ? static_cast<const link_map*>(map)->l_name : "";
  std::error_code unknown;
  // The main program is the module without a name.
  return fs::canonical(module.empty() ? "/proc/self/exe" : module, unknown).parent_path();
}

std::string find_library() {
  std::string soname = "librunorder.so." + std::to_string(RUNORDER_ABI_MAJOR);
  const fs::path folder = own_folder();
  if (folder.empty()) return soname;
  // Beside us, in a prefix, in a build tree, and above a scheduler's folder of plugins.
  for (const char* step : {".", RUNORDER_BIN_TO_LIB, "../lib", ".."}) {
    const fs::path candidate = (folder / step / soname).lexically_normal();
    std::error_code unreadable;
    if (fs::exists(candidate, unreadable)) return candidate;
  }
  return soname;
}

}  // namespace

// A bare file name would send dlopen to the system's folders, so a given path is made absolute.
Library::Library(const std::string& path)
    : path_(path.empty() ? find_library() : fs::absolute(path).string()) {
  void* handle = dlopen(path_.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) {
    throw Error(RUNORDER_SYSTEM_ERROR, std::string("cannot load the library: ") + dlerror());
  }
  handle_.reset(handle, dlclose);

  const auto get_api =
      reinterpret_cast<runorder_get_api_function>(dlsym(handle, RUNORDER_ENTRY_NAME));
  if (get_api == nullptr) {
    throw Error(RUNORDER_SYSTEM_ERROR,
                path_ + " is not librunorder: it has no " RUNORDER_ENTRY_NAME);
  }
  api_ = get_api(RUNORDER_ABI_MAJOR);
  if (api_ == nullptr || api_->size < sizeof(runorder_api)) {
    throw Error(RUNORDER_SYSTEM_ERROR, path_ + " does not speak ABI " +
                                           std::to_string(RUNORDER_ABI_MAJOR) + "." +
                                           std::to_string(RUNORDER_ABI_MINOR) +
                                           "; install the library of the same release");
  }
}

}  // namespace runorder::host
