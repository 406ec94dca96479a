#pragma once

#include "hooks/slurm/model/queue_image.h"
#include "hooks/slurm/model/settings_check.h"

namespace runorder::slurm {

// Needs slurmctld's read lock on the configuration.
SlurmSettings read_settings(const QueueImage& image);

}  // namespace runorder::slurm
