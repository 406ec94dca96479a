#include "hooks/slurm/daemon/site_rules.h"

#include <fstream>
#include <sstream>

#include "hooks/slurm/daemon/slurm_tools.h"
#include "hooks/slurm/model/file_names.h"

namespace runorder::slurm {

SiteRules::SiteRules(std::string config_path, const std::filesystem::path& state_folder)
    : config_path_(std::move(config_path)),
      last_good_path_(state_folder / last_good_rules_file),
      ledger_path_(state_folder / ledger_file) {
  try {
    instance_ = open(std::nullopt, 0);
    remember_file();
  } catch (const host::Error& failure) {
    open_fallback(failure.what());
  }
}

std::unique_ptr<host::Instance> SiteRules::open(std::optional<std::string> text,
                                                std::uint32_t flags) const {
  return std::make_unique<host::Instance>(library_,
                                          host::InstanceOptions{.config_path = config_path_,
                                                                .config_text = std::move(text),
                                                                .default_state_path = ledger_path_,
                                                                .flags = flags,
                                                                .log = log_line});
}

void SiteRules::open_fallback(const std::string& failure) {
  follows_file_ = false;
  if (const std::ifstream last_good{last_good_path_}) {
    std::ostringstream text;
    text << last_good.rdbuf();
    if (guarded("use the last good rules", [&] { instance_ = open(text.str(), 0); })) {
      log_line(RUNORDER_LOG_ERROR, failure + "; the old rules stay in force");
      return;
    }
  }
  // No ledger: these rules know none of the policies whose usage it holds.
  instance_ = open("", RUNORDER_OPEN_NO_STATE);
  log_line(RUNORDER_LOG_ERROR,
           failure +
               "; jobs run first come, first served until you mend that and run "
               "scontrol reconfigure");
}

bool SiteRules::reload() {
  const bool reopens = !follows_file_;
  try {
    if (reopens) {
      guarded("save usage", [&] { instance_->save(); });
      instance_ = open(std::nullopt, 0);
      follows_file_ = true;
    } else {
      instance_->reload();
    }
  } catch (const host::Error& failure) {
    log_line(RUNORDER_LOG_ERROR, failure.what() + std::string("; the old rules stay in force"));
    return false;
  }
  remember_file();
  return reopens;
}

void SiteRules::remember_file() const {
  log_line(RUNORDER_LOG_INFO, "rules loaded from " + config_path_);
  guarded("keep a copy of the rules", [&] {
    const std::filesystem::path fresh = last_good_path_.string() + ".new";
    std::filesystem::remove(fresh);
    std::filesystem::copy_file(config_path_, fresh);
    std::filesystem::rename(fresh, last_good_path_);
  });
}

}  // namespace runorder::slurm
