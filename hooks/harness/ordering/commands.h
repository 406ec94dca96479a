#pragma once

#include "hooks/harness/frame/command.h"

namespace runorder::harness {

Command order_command();
Command explain_command();
Command check_command();
Command shares_command();
Command bench_command();

}  // namespace runorder::harness
