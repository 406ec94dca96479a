#include "hooks/harness/pbs/install/site.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <iterator>
#include <system_error>

#include "hooks/harness/frame/program.h"
#include "hooks/harness/pbs/install/sched_config.h"
#include "hooks/harness/text/terminal.h"

namespace runorder::harness::pbs_install {
namespace {

const pbs::Record* find_record(const std::vector<pbs::Record>& records, std::string_view name) {
  const auto found = std::ranges::find(records, name, &pbs::Record::name);
  return found == records.end() ? nullptr : &*found;
}

// The pid written in the file may be a dead scheduler's, and now another process's. The lock's
// holder is not.
pid_t lock_holder(const std::filesystem::path& path) {
  if (!std::filesystem::exists(path)) return 0;
  struct flock lock {
    .l_type = F_WRLCK, .l_whence = SEEK_SET
  };
  const pbs::FileDescriptor file(path, O_RDONLY);
  return fcntl(file.get(), F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK ? lock.l_pid : 0;
}

}  // namespace

std::string content_of(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file && std::filesystem::exists(path)) {
    throw std::system_error(errno, std::generic_category(), "cannot read " + path.string());
  }
  return {std::istreambuf_iterator<char>(file), {}};
}

Site::Site() : conf(pbs::read_pbs_conf()) {
  pbs::Connection connection(conf);
  server_ = connection.server();
  const std::vector<pbs::Record> schedulers = connection.schedulers();
  if (const pbs::Record* scheduler = find_record(schedulers, "default")) scheduler_ = *scheduler;
  sched_priv = scheduler_.get("sched_priv");
  if (sched_priv.empty()) sched_priv = conf.home + "/sched_priv";
  sched_config = sched_priv / "sched_config";
  folder = sched_priv / "runorder";
  installation = folder / "installation.json";
  former_sched_config = folder / "sched_config.before";

  struct stat status {};
  if (stat(sched_config.c_str(), &status) != 0) {
    throw std::system_error(
        errno, std::generic_category(),
        "run this as root on the PBS server's machine: " + sched_config.string());
  }
  if (stat(sched_priv.c_str(), &status) != 0 || status.st_uid != geteuid()) {
    throw std::runtime_error(
        sched_priv.string() +
        " is another user's; this command and the scheduler must both run as root");
  }
  resources_ = connection.resources();
  hooks_ = connection.hooks();
}

std::string Site::setting(std::string_view name) const {
  const pbs::Record& object = name.starts_with("server ") ? server_ : scheduler_;
  return std::string(object.get(name.substr(name.rfind(' ') + 1)));
}

const pbs::Record* Site::find_resource(std::string_view name) const {
  return find_record(resources_, name);
}

const pbs::Record* Site::find_hook() const { return find_record(hooks_, hook_name); }

Change Site::qmgr(const std::string& directive) const {
  return {"qmgr: " + directive, [this, directive] {
            output_of({conf.exec + "/bin/qmgr", "-c", directive});
          }};
}

Change Site::set(const std::string& name, const std::string& value) const {
  const char quote = value.find('"') == std::string::npos ? '"' : '\'';
  Change change = qmgr(value.empty() ? "unset " + name
                                     : fmt::format("set {0} = {2}{1}{2}", name, value, quote));
  const std::string former = setting(name);
  change.description += fmt::format("   (now {})", former.empty() ? "unset" : former);
  return change;
}

Change Site::edit_sched_config(const std::function<std::string(std::string_view)>& edit) const {
  const std::string text = content_of(sched_config);
  return {fmt::format("edit {}:{}", sched_config.string(), changed_lines(text, edit(text))),
          [this, edit] {
            pbs::replace_file(sched_config, edit(content_of(sched_config)),
                              std::filesystem::status(sched_config).permissions());
          }};
}

Change Site::reload_scheduler() const {
  return {"make the scheduler read sched_config again (SIGHUP)", [this] {
            const pid_t scheduler = lock_holder(sched_priv / "sched.lock");
            if (scheduler <= 0) {
              print_warning("no scheduler runs on this machine; it reads the file when it starts");
            } else if (kill(scheduler, SIGHUP) != 0) {
              throw std::system_error(errno, std::generic_category(),
                                      "cannot signal the scheduler");
            }
          }};
}

}  // namespace runorder::harness::pbs_install
