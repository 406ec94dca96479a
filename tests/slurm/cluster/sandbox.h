#pragma once

#include <functional>

namespace runorder::test_slurm {

// Runs the action in a child process, then ends everything that it left running: Slurm's step
// daemons detach and outlive their parents. Where the system allows it, the child has a network of
// its own with nothing but loopback. Returns the action's exit status. Call it with one thread.
int run_in_sandbox(const std::function<int()>& action);

// Whether this process is in such a network, and so may give its children host names.
bool has_private_network();

// Whether daemons that listen on the host name's address are reachable from this machine only.
bool host_name_is_loopback();

}  // namespace runorder::test_slurm
