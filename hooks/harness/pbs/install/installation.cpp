#include "hooks/harness/pbs/install/installation.h"

#include <nlohmann/json.hpp>

#include "hooks/harness/pbs/install/site.h"

namespace runorder::harness::pbs_install {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Installation, config, plugin, trust_accounts, is_finished,
                                   former_settings)

Installation load_installation(const std::filesystem::path& path) {
  if (!std::filesystem::exists(path)) return {};
  try {
    return nlohmann::json::parse(content_of(path)).get<Installation>();
  } catch (const nlohmann::json::exception& error) {
    throw std::runtime_error(path.string() + " is damaged (" + error.what() +
                             "); it holds the server's former settings, so mend it, or remove it "
                             "and set those with qmgr");
  }
}

void save_installation(const std::filesystem::path& path, const Installation& installation) {
  pbs::replace_file(path, nlohmann::json(installation).dump(2) + '\n', readable);
}

}  // namespace runorder::harness::pbs_install
