#pragma once

#include <runorder.h>

#include <cstdint>

#include "hooks/common/instance.h"
#include "hooks/slurm/model/queue_image.h"
#include "hooks/slurm/model/settings_check.h"

namespace runorder::slurm {

// Takes the image of slurmctld's queue at image.now, leaving out the runs that had ended before
// `ended_since`. It needs the job write lock, and read locks on the rest.
void read_queue(host::Instance& instance, const runorder_rules& rules, std::int64_t ended_since,
                QueueImage& image);

// Needs the same locks.
SlurmSettings read_settings(const QueueImage& image);

}  // namespace runorder::slurm
