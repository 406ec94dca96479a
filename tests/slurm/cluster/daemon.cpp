#include "tests/slurm/cluster/daemon.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>

namespace runorder::test_slurm {

Daemon::Daemon(const Words& words, const Words& environment, const std::string& output_path,
               const std::string& host_name) {
  Words line{"env", "-i"};
  line.insert(line.end(), environment.begin(), environment.end());
  line.insert(line.end(), words.begin(), words.end());
  std::vector<char*> arguments;
  arguments.reserve(line.size() + 1);
  for (std::string& word : line) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  group_ = fork();
  if (group_ < 0) throw std::system_error(errno, std::generic_category(), "fork");
  setpgid(group_, group_);
  if (group_ > 0) return;
  const int output = open(output_path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  if (host_name.empty() ||
      (unshare(CLONE_NEWUTS) == 0 && sethostname(host_name.data(), host_name.size()) == 0)) {
    execvp(arguments[0], arguments.data());
  }
  _exit(1);
}

Daemon::~Daemon() {
  signal(SIGKILL);
  if (group_ != 0) waitpid(group_, nullptr, 0);
}

// A newer slurmctld hands over to a child when it is reconfigured, so it is the group that counts.
bool Daemon::is_running() {
  if (group_ == 0) return false;
  waitpid(group_, nullptr, WNOHANG);
  if (kill(-group_, 0) != 0) group_ = 0;
  return group_ != 0;
}

void Daemon::signal(int number) const {
  if (group_ != 0) kill(-group_, number);
}

int free_port() {
  constexpr int first_port = 16000;
  constexpr int port_count = 16000;
  static int next = getpid() * 16;
  for (int tries = 0; tries < port_count; ++tries) {
    const int port = first_port + next++ % port_count;
    const int handle = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    const bool is_free =
        bind(handle, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
    close(handle);
    if (is_free) return port;
  }
  throw std::runtime_error("no loopback port is free");
}

}  // namespace runorder::test_slurm
