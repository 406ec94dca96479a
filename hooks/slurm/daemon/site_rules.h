#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "hooks/common/instance.h"

namespace runorder::slurm {

// The library's instance, with the best rules to be had: those of the file, else those that last
// worked, else the defaults. A copy of the last good file is kept with Slurm's state, because a
// restart forgets the rules, and since Slurm 23.11 so does a reconfiguration.
class SiteRules {
 public:
  // Throws only if the library itself cannot be used.
  SiteRules(std::string config_path, const std::filesystem::path& state_folder);

  // Logs what became of it. True if instance() is now another one.
  bool reload();

  host::Instance& instance() { return *instance_; }

 private:
  std::unique_ptr<host::Instance> open(std::optional<std::string> text, std::uint32_t flags) const;
  void open_fallback(const std::string& failure);
  void remember_file() const;

  host::Library library_;
  std::string config_path_;
  std::filesystem::path last_good_path_;
  std::filesystem::path ledger_path_;
  std::unique_ptr<host::Instance> instance_;
  bool follows_file_ = true;
};

}  // namespace runorder::slurm
