#pragma once

#include "plugin/config/keys/sections.h"

namespace runorder::config {

// Notes the settings that are valid but will not do what their author expects.
void add_notices(Reading& reading);

}  // namespace runorder::config
