#include <pwd.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <filesystem>
#include <random>

#include "tests/slurm/cluster/cluster.h"
#include "tests/slurm/cluster/sandbox.h"

namespace runorder::test_slurm {
namespace {

namespace fs = std::filesystem;

// The number of 127.0.0.2, which resolves with no entry in /etc/hosts.
const char* const backup_host = "2130706434";

std::string variable(const char* name, const std::string& otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

std::string slurm_prefix() { return variable("RUNORDER_TEST_SLURM_PREFIX", "/usr"); }

std::string search_path() {
  return slurm_prefix() + "/bin:" + slurm_prefix() + "/sbin:/usr/bin:/usr/sbin:/bin:/sbin";
}

std::string stock_plugin_folder() {
  for (const char* below :
       {"lib/" RUNORDER_LIBRARY_ARCHITECTURE "/slurm-wlm", "lib/slurm", "lib64/slurm"}) {
    const fs::path folder = fs::path(slurm_prefix()) / below;
    if (fs::exists(folder / "select_cons_tres.so")) return folder;
  }
  return {};
}

std::string missing_program(const Words& programs) {
  for (const std::string& program : programs) {
    bool found = false;
    for (const std::string& folder : split(search_path(), ':')) {
      found = found || fs::exists(fs::path(folder) / program);
    }
    if (!found) return program + " is not installed";
  }
  return {};
}

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), HOST_NAME_MAX);
  return split(name.data(), '.').at(0);
}

std::string lines_of(const std::map<std::string, std::string>& settings) {
  std::string text;
  for (const auto& [key, value] : settings) text.append(key).append("=").append(value).append("\n");
  return text;
}

}  // namespace

std::string plugin_folder() {
  return variable("RUNORDER_TEST_PLUGIN_DIR", test_support::build_path("lib"));
}

std::string user_name() { return getpwuid(getuid())->pw_name; }

std::string missing_for_slurm() {
  if (!host_name_is_loopback()) return "Slurm cannot be kept on loopback: map the host name to it";
  if (!fs::exists(plugin_folder() + "/priority_runorder.so")) return "the plugin is not built";
  return missing_program({"munged", "slurmctld", "slurmd", "sbatch"});
}

std::string missing_for_accounting() {
  if (!has_private_network()) return "slurmdbd listens on every address, so it needs a namespace";
  return missing_program({"slurmdbd", "mariadbd"});
}

Cluster::Cluster(Setup setup)
    : setup_(std::move(setup)),
      environment_{"PATH=" + search_path(), "SLURM_CONF=" + path("slurm.conf"), "LC_ALL=C",
                   "SLURM_TIME_FORMAT=%s"} {
  fs::permissions(home_.path(), fs::perms(0755));
  for (const char* folder : {"state", "ran"}) fs::create_directory(path(folder));
  fs::permissions(path("ran"), fs::perms::all);
  home_.write("job.sh",
              "#!/bin/sh\n: >\"ran/$SLURM_JOB_ID\"\nexec sleep \"${SECONDS_TO_RUN:-600}\"\n");
  home_.write("cgroup.conf", slurm_prefix() == "/usr" ? "" : "CgroupPlugin=disabled\n");
  write_rules(setup_.rules);
  while (node_ports_.size() < setup_.nodes.size()) node_ports_.push_back(free_port());
  write_slurm_conf(".");

  start_munge();
  if (setup_.accounting) start_accounting();
  start_controller();
  if (setup_.backup) start_backup();
  for (std::size_t node = 1; node <= setup_.nodes.size(); ++node) {
    const std::string name = "n" + std::to_string(node);
    fs::create_directory(path("spool-" + name));
    daemons_.emplace_back(Words{"slurmd", "-D", "-N", name}, environment_, path(name + ".out"));
  }
  wait_until("the nodes to come up", [&] {
    return attempt({"sinfo", "-h", "-o%t"}).out == "idle\n";
  });
}

void Cluster::write_slurm_conf(const std::string& folder) const {
  std::map<std::string, std::string> settings = setup_.settings;
  if (setup_.accounting) {
    settings.insert({{"AccountingStorageType", "accounting_storage/slurmdbd"},
                     {"AccountingStorageHost", "127.0.0.1"},
                     {"AccountingStoragePort", std::to_string(accounting_port_)},
                     {"AccountingStoragePass", path("munge.socket")},
                     {"AccountingStorageEnforce", "limits,qos"}});
  }
  settings.insert({
      {"ClusterName", "live"},
      {"SlurmctldPort", std::to_string(controller_port_)},
      {"CommunicationParameters", "NoCtldInAddrAny,NoInAddrAny"},
      {"SlurmUser", user_name()},
      {"SlurmdUser", user_name()},
      {"AuthInfo", "socket=" + path("munge.socket")},
      {"StateSaveLocation", path("state")},
      {"SlurmdSpoolDir", path("spool-%n")},
      {"SlurmctldPidFile", path(folder + "/slurmctld.pid")},
      {"SlurmdPidFile", path("slurmd-%n.pid")},
      {"SlurmctldLogFile", path("slurmctld.log")},
      {"SlurmctldDebug", "verbose"},
      {"SlurmdLogFile", path("steps-%n.out")},
      {"DebugFlags", "Priority,Backfill,HetJob,NO_CONF_HASH"},
      {"PluginDir", plugin_folder() + ":" + stock_plugin_folder()},
      {"PriorityType", "priority/runorder"},
      {"SchedulerParameters",
       "bf_min_prio_reserve=2000000000,defer,sched_interval=1,batch_sched_delay=0,bf_interval=1"},
      {"SelectType", "select/cons_tres"},
      {"SelectTypeParameters", "CR_CPU"},
      {"ProctrackType", "proctrack/pgid"},
      {"MailProg", "/bin/true"},
      {"SlurmdParameters", "config_overrides"},
      {"MessageTimeout", "30"},
      {"ReturnToService", "2"},
      {"KillWait", "1"},
  });
  std::string text = "SlurmctldHost=" + host_name() + "(127.0.0.1)\n";
  if (setup_.backup) text += std::string("SlurmctldHost=") + backup_host + "(127.0.0.2)\n";
  text += lines_of(settings);
  for (std::size_t node = 0; node < setup_.nodes.size(); ++node) {
    const std::string name = "n" + std::to_string(node + 1);
    text += "NodeName=" + name + " NodeHostname=" + name + " NodeAddr=" + host_name() +
            " Port=" + std::to_string(node_ports_[node]) + " RealMemory=1000 " +
            setup_.nodes[node] + "\n";
  }
  text += "PartitionName=DEFAULT Nodes=ALL\n";
  for (const std::string& partition : setup_.partitions) {
    text += "PartitionName=" + partition +
            (&partition == setup_.partitions.data() ? " Default=YES\n" : "\n");
  }
  home_.write(folder + "/slurm.conf", text);
}

void Cluster::start_munge() {
  std::random_device random;
  std::string key;
  while (key.size() < 128) key += std::to_string(random());
  fs::permissions(home_.write("munge.key", key), fs::perms::owner_read);
  // In a user namespace /tmp seems to belong to nobody, which munged would refuse.
  daemons_.emplace_back(
      Words{"munged", "--foreground", "--force", "--key-file=" + path("munge.key"),
            "--socket=" + path("munge.socket"), "--pid-file=" + path("munged.pid"),
            "--seed-file=" + path("munged.seed")},
      environment_, path("munged.out"));
  wait_until("munged", [&] { return fs::exists(path("munge.socket")); });
}

void Cluster::start_accounting() {
  const std::string port = std::to_string(free_port());
  // A starting server deletes every temporary table in its folder, other servers' too.
  fs::create_directory(path("database-tmp"));
  const std::string own_tmpdir = "--tmpdir=" + path("database-tmp");
  run({"mariadb-install-db", "--no-defaults", own_tmpdir, "--datadir=" + path("database"),
       "--skip-test-db", "--innodb-log-file-size=8M", "--innodb-flush-method=nosync",
       "--debug-no-sync"});
  daemons_.emplace_back(
      Words{"mariadbd", "--no-defaults", own_tmpdir, "--user=" + user_name(),
            "--datadir=" + path("database"), "--socket=" + path("database.socket"),
            "--bind-address=127.0.0.1", "--port=" + port, "--innodb-log-file-size=8M",
            "--innodb-flush-log-at-trx-commit=0", "--innodb-flush-method=nosync",
            "--innodb-file-per-table=0", "--debug-no-sync", "--skip-grant-tables"},
      environment_, path("database.out"));
  wait_until("MariaDB", [&] { return fs::exists(path("database.socket")); });

  const std::string settings = lines_of({{"AuthInfo", "socket=" + path("munge.socket")},
                                         {"DbdHost", host_name()},
                                         {"DbdAddr", "127.0.0.1"},
                                         {"DbdPort", std::to_string(accounting_port_)},
                                         {"SlurmUser", user_name()},
                                         {"PidFile", path("slurmdbd.pid")},
                                         {"LogFile", path("slurmdbd.log")},
                                         {"StorageType", "accounting_storage/mysql"},
                                         {"StorageHost", "127.0.0.1"},
                                         {"StoragePort", port}});
  fs::permissions(home_.write("slurmdbd.conf", settings), fs::perms(0600));
  daemons_.emplace_back(Words{"slurmdbd", "-D"}, environment_, path("slurmdbd.out"));
  wait_until("slurmdbd",
             [&] { return attempt(split("sacctmgr -i add cluster live")).status == 0; });
  run(split("sacctmgr -i add account a,b"));
  run(split("sacctmgr -i add user " + user_name() + " account=a,b"));
}

void Cluster::start_controller() {
  Words environment = environment_;
  environment.insert(environment.end(), setup_.controller_environment.begin(),
                     setup_.controller_environment.end());
  controller_.emplace(Words{"slurmctld", "-D", "-i"}, environment, path("slurmctld.out"));
  wait_until("slurmctld to answer", [&] {
    return attempt({"scontrol", "ping"}).out.find("(primary) at " + host_name() + " is UP") !=
           std::string::npos;
  });
}

// It needs a pid file of its own, and so its own slurm.conf.
void Cluster::start_backup() {
  write_slurm_conf("backup");
  fs::create_symlink(path("runorder.conf"), path("backup/runorder.conf"));
  Words environment = environment_;
  environment.push_back("SLURM_CONF=" + path("backup/slurm.conf"));
  daemons_.emplace_back(Words{"slurmctld", "-D", "-i"}, environment, path("backup.out"),
                        backup_host);
  wait_until("the backup to answer", [&] {
    return attempt({"scontrol", "ping"}).out.find("DOWN") == std::string::npos;
  });
}

}  // namespace runorder::test_slurm
