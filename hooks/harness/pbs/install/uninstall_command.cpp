#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include "hooks/harness/pbs/commands.h"
#include "hooks/harness/pbs/install/installation.h"
#include "hooks/harness/pbs/install/sched_config.h"
#include "hooks/harness/pbs/install/site.h"
#include "hooks/harness/text/terminal.h"
#include "hooks/pbs/cluster/marks.h"
#include "hooks/pbs/cycle/cycle.h"

namespace runorder::harness {
namespace {

using namespace pbs_install;

// A later install then starts from PBS's rules and usage of that day.
Change retire_folder(const Site& site) {
  std::string target = site.folder.string() + ".uninstalled";
  for (int number = 2; std::filesystem::exists(target); ++number) {
    target = fmt::format("{}.uninstalled.{}", site.folder.string(), number);
  }
  return {fmt::format("give job arrays their owners' max_run_subjobs back, and move {}, with the "
                      "usage ledger, to {}",
                      site.folder.string(), target),
          [&site, target] {
            // A cycle that has begun could cap arrays again.
            const pbs::FileDescriptor folder(site.folder, O_RDONLY | O_DIRECTORY);
            flock(folder.get(), LOCK_EX);
            pbs::Connection connection(site.conf);
            pbs::restore_array_limits(connection, print_warning);
            std::filesystem::rename(site.folder, target);
          }};
}

Change delete_resource(const Site& site, const std::string& name) {
  const Change deletion = site.qmgr("delete resource " + name);
  return {deletion.description + "   (unless a job still carries it)", [deletion, name] {
            try {
              deletion.apply();
            } catch (const std::runtime_error& error) {
              if (std::string_view(error.what()).find("15174") == std::string_view::npos) throw;
              print_warning(name +
                            " stays, and does nothing, while queued or finished jobs carry "
                            "it; repeat this command once they have left the history");
            }
          }};
}

void run_uninstall(const Arguments& arguments, std::ostream& out) {
  const Site site;
  const std::string sched_config = content_of(site.sched_config);
  const bool is_edited = remove_our_edits(sched_config) != sched_config;
  const bool has_folder = std::filesystem::exists(site.folder);
  Changes changes;
  if (is_edited) changes.push_back(site.edit_sched_config(remove_our_edits));
  if (is_edited || has_folder) changes.push_back(site.reload_scheduler());
  if (site.find_hook() != nullptr) {
    changes.push_back(site.qmgr(fmt::format("delete hook {}", hook_name)));
  }
  for (const auto& [name, former] : load_installation(site.installation).former_settings) {
    if (site.setting(name) != former) changes.push_back(site.set(name, former));
  }
  if (has_folder) changes.push_back(retire_folder(site));
  for (const char* name : {pbs::rank_resource, pbs::go_resource, pbs::cap_resource}) {
    if (site.find_resource(name) != nullptr) changes.push_back(delete_resource(site, name));
  }
  confirm_and_apply(changes, arguments, out);
}

}  // namespace

Command pbs_uninstall_command() {
  return {
      .name = "pbs uninstall",
      .summary = "Give the order of jobs back to OpenPBS, with its former settings",
      .example = "sudo runorder pbs uninstall",
      .options = confirmation_options(),
      .run = run_uninstall,
  };
}

}  // namespace runorder::harness
