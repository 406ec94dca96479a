#pragma once

#include <map>
#include <string>
#include <vector>

#include "hooks/pbs/server/record.h"

// The state of the stand-in server. It lives in the folder that RUNORDER_STAND_IN names, so that a
// test and the programs that it runs all see it.
namespace runorder::stand_in {

using Records = std::vector<pbs::Record>;

// By kind: server, sched, queue, vnode, resource, hook and job. The kind `fault` says how calls go
// wrong: the record is named after the function, and has an `error` number (for the `job` given, or
// for all), or `does` "hang" or "crash". The kind `alter` lists the alterations made.
using State = std::map<std::string, Records>;

State load_state();
void save_state(const State& state);

// A list of replies, as in tests/pbs/captures.
Records read_capture(const std::string& path);

// Null if there is none.
pbs::Record* find(Records& records, std::string_view name);
// An empty value removes it.
void set(pbs::Record& record, const pbs::Attribute& attribute);

}  // namespace runorder::stand_in
