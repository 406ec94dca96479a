#pragma once

#include "hooks/slurm/daemon/slurm_api.h"

namespace runorder::slurm {

// What sprio shows that user: each waiting job's priority in each of its partitions.
SlurmList* list_priorities(const void* request, uid_t uid);

}  // namespace runorder::slurm
