#include "hooks/pbs/server/pbs_conf.h"

#include <cstdlib>
#include <fstream>
#include <stdexcept>

#include "core/text/ascii.h"

namespace runorder::pbs {
namespace {

std::string environment_or(const char* name, const std::string& fallback) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : fallback;
}

}  // namespace

PbsConf read_pbs_conf() {
  const std::string path = environment_or("PBS_CONF_FILE", "/etc/pbs.conf");
  PbsConf conf;
  std::ifstream file(path);
  for (std::string text; std::getline(file, text);) {
    const std::string_view line = ascii::trim(text);
    const std::string_view value = line.substr(line.find('=') + 1);
    if (line.starts_with("PBS_EXEC=")) conf.exec = value;
    if (line.starts_with("PBS_HOME=")) conf.home = value;
  }
  conf = {environment_or("PBS_EXEC", conf.exec), environment_or("PBS_HOME", conf.home)};
  if (conf.exec.empty()) {
    throw std::runtime_error("cannot find PBS: " + path +
                             (file.is_open() ? " has no PBS_EXEC" : " cannot be read") +
                             "; run this where PBS is installed, or set PBS_CONF_FILE");
  }
  return conf;
}

}  // namespace runorder::pbs
