#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace runorder::harness::pbs_install {

// What an install leaves for the next install, and for the uninstall.
struct Installation {
  std::string config;
  std::string plugin;
  bool trust_accounts = false;
  bool is_finished = false;
  // Such as "server backfill_depth", with the value from before we first changed it; "" if unset.
  std::map<std::string, std::string> former_settings;

  bool operator==(const Installation&) const = default;
};

// A missing file gives the defaults.
Installation load_installation(const std::filesystem::path& path);
void save_installation(const std::filesystem::path& path, const Installation& installation);

}  // namespace runorder::harness::pbs_install
