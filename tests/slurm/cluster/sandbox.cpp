#include "tests/slurm/cluster/sandbox.h"

#include <arpa/inet.h>
#include <net/if.h>
#include <netdb.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

#include "tests/support/files.h"

namespace runorder::test_slurm {
namespace {

bool is_private = false;
volatile std::sig_atomic_t is_interrupted = 0;

// Slurm resolves names only on a host that has some address besides 127.0.0.1.
void bring_up_loopback() {
  const int handle = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  ifreq device{};
  std::strcpy(device.ifr_name, "lo");
  device.ifr_flags = IFF_UP | IFF_LOOPBACK | IFF_RUNNING;
  ioctl(handle, SIOCSIFFLAGS, &device);
  ifreq alias{};
  std::strcpy(alias.ifr_name, "lo:1");
  const sockaddr_in second{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK + 1)}};
  std::memcpy(&alias.ifr_addr, &second, sizeof second);
  ioctl(handle, SIOCSIFADDR, &alias);
  close(handle);
}

void enter_private_network() {
  const std::string user = std::to_string(getuid());
  const std::string group = std::to_string(getgid());
  if (unshare(CLONE_NEWNET | CLONE_NEWUTS) != 0) {
    if (unshare(CLONE_NEWUSER | CLONE_NEWNET | CLONE_NEWUTS) != 0) return;
    std::ofstream("/proc/self/setgroups") << "deny";
    std::ofstream("/proc/self/uid_map") << user + " " + user + " 1";
    std::ofstream("/proc/self/gid_map") << group + " " + group + " 1";
  }
  bring_up_loopback();
  // The number of 127.0.0.1. Slurm would take "localhost" for every controller's own name.
  const std::string name = "2130706433";
  is_private = sethostname(name.data(), name.size()) == 0;
}

std::vector<pid_t> children() {
  std::vector<pid_t> found;
  for (const auto& process : std::filesystem::directory_iterator("/proc")) {
    std::ifstream status(process.path() / "status");
    pid_t pid = 0;
    pid_t parent = 0;
    for (std::string key; parent == 0 && status >> key;) {
      if (key == "Pid:") status >> pid;
      if (key == "PPid:") status >> parent;
    }
    if (parent == getpid()) found.push_back(pid);
  }
  return found;
}

// As a subreaper, this process inherits the orphans of each one that it ends.
void end_descendants() {
  for (std::vector<pid_t> left = children(); !left.empty(); left = children()) {
    for (const pid_t pid : left) kill(pid, SIGKILL);
    for (const pid_t pid : left) waitpid(pid, nullptr, 0);
  }
}

int exit_status(int status) { return WIFEXITED(status) ? WEXITSTATUS(status) : 1; }

int supervise(const std::function<int()>& action) {
  const test_support::TempFolder scratch;
  chmod(scratch.path().c_str(), 0711);  // munged insists that everyone can reach its socket
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t worker = fork();
  if (worker == 0) {
    setenv("TMPDIR", scratch.path().c_str(), 1);
    umask(022);
    enter_private_network();
    int status = 1;
    try {
      status = action();
    } catch (const std::exception& failure) {
      std::cerr << failure.what() << '\n';
    }
    std::cout.flush();
    std::fflush(nullptr);
    _exit(status);
  }
  struct sigaction interrupt {};
  interrupt.sa_handler = [](int) { is_interrupted = 1; };
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE})
    sigaction(signal, &interrupt, nullptr);

  int result = 1;
  for (int status = 0; worker > 0 && is_interrupted == 0;) {
    if (wait(&status) != worker) continue;
    result = exit_status(status);
    break;
  }
  end_descendants();
  return result;
}

}  // namespace

int run_in_sandbox(const std::function<int()>& action) {
  std::cout.flush();
  std::fflush(nullptr);
  const pid_t supervisor = fork();
  if (supervisor == 0) {
    // Even if the caller is killed outright, its daemons are ended.
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    _exit(supervise(action));
  }
  int status = 0;
  return supervisor > 0 && waitpid(supervisor, &status, 0) > 0 ? exit_status(status) : 1;
}

bool has_private_network() { return is_private; }

bool host_name_is_loopback() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), HOST_NAME_MAX);
  const addrinfo wanted{.ai_family = AF_INET};
  addrinfo* found = nullptr;
  if (getaddrinfo(name.data(), nullptr, &wanted, &found) != 0) return false;
  sockaddr_in address{};
  std::memcpy(&address, found->ai_addr, sizeof address);
  freeaddrinfo(found);
  return ntohl(address.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

}  // namespace runorder::test_slurm
