#pragma once

#include <string>

namespace runorder::pbs {

// Where PBS is installed.
struct PbsConf {
  std::string exec;  // PBS_EXEC
  std::string home;  // PBS_HOME; a client's machine may have none
};

// Reads $PBS_CONF_FILE or /etc/pbs.conf. As in PBS's commands, the environment overrides the file.
// Throws if neither gives PBS_EXEC.
PbsConf read_pbs_conf();

}  // namespace runorder::pbs
