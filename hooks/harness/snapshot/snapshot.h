#pragma once

#include <iosfwd>
#include <string>

#include "hooks/common/cycle_table.h"

// One cycle's input as a JSON file. docs/command.md describes the format.
namespace runorder::harness {

// A job's other queues are its RUNORDER_JOB_ALTERNATIVE rows. A job that ran more than once has a
// row for each run, under the same id.
using Snapshot = host::CycleTable;

// These fill an empty snapshot. They throw, naming the file, line, job and value, if it is
// malformed. "-" is stdin.
void read_snapshot(const std::string& path, Snapshot& snapshot);
void parse_snapshot(std::string text, const std::string& file_name, Snapshot& snapshot);

// Leaves out the fields that have their default. There must be a pool, and if there are several,
// each needs a name.
void write_snapshot(const Snapshot& snapshot, std::ostream& out);

}  // namespace runorder::harness
