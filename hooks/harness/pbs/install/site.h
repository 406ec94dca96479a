#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "hooks/harness/pbs/install/changes.h"
#include "hooks/pbs/cycle/files.h"
#include "hooks/pbs/server/connection.h"

namespace runorder::harness::pbs_install {

inline constexpr std::filesystem::perms readable{0644};
inline constexpr std::filesystem::perms runnable{0755};
inline constexpr std::string_view hook_name = "runorder";

// Byte for byte. Empty if there is no such file.
std::string content_of(const std::filesystem::path& path);

// The PBS server and default scheduler on this machine, as they stood when this was made. The
// changes that it gives refer to it.
class Site {
 public:
  // Throws unless this is the scheduler's machine and user.
  Site();

  // `name` is "server ATTRIBUTE" or "sched default ATTRIBUTE". Empty if it is unset.
  std::string setting(std::string_view name) const;
  const pbs::Record* find_resource(std::string_view name) const;
  const pbs::Record* find_hook() const;

  Change qmgr(const std::string& directive) const;
  // An empty value unsets it.
  Change set(const std::string& name, const std::string& value) const;
  // `edit` is applied to the file as it is when the change is made.
  Change edit_sched_config(const std::function<std::string(std::string_view)>& edit) const;
  Change reload_scheduler() const;

  pbs::PbsConf conf;
  std::filesystem::path sched_priv;
  std::filesystem::path sched_config;
  std::filesystem::path folder;               // ours, in sched_priv
  std::filesystem::path installation;         // in the folder
  std::filesystem::path former_sched_config;  // a copy, in the folder

 private:
  pbs::Record server_;
  pbs::Record scheduler_;
  std::vector<pbs::Record> resources_;
  std::vector<pbs::Record> hooks_;
};

}  // namespace runorder::harness::pbs_install
