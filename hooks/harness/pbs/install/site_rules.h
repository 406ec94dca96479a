#pragma once

#include <memory>
#include <optional>
#include <string>

#include "hooks/common/instance.h"
#include "hooks/harness/pbs/install/installation.h"
#include "hooks/harness/pbs/install/site.h"

// What a site brings along: its rules and its usage.
namespace runorder::harness::pbs_install {

// The configuration equal to PBS's own rules, as they were before any install. Warns of what it
// cannot carry over.
std::string import_site_rules(const Site& site, const Installation& installation,
                              const host::Library& library);

// An instance whose periods are those of PBS's holidays file.
std::unique_ptr<host::Instance> open_pbs_calendar(const Site& site, const host::Library& library);

// Starts the share trees of `rules`, which is open on that configuration, from pbsfs's usage. None
// if there is no tree or no usage.
std::optional<Change> carry_usage(const Site& site, host::Instance& rules,
                                  const host::Library& library, const std::string& config);

}  // namespace runorder::harness::pbs_install
