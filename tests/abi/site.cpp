#include "tests/abi/site.h"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <utility>

#include "tests/support/library.h"

namespace runorder::test_support {

std::string flat_policy(std::string_view more) {
  return R"(fair_share = "p"; policies = ( { name = "p"; )" + std::string(more) + " } );\n";
}

std::string tree_policy(std::string_view more) {
  return flat_policy(R"(kind = "tree"; usage = "ncpus * walltime"; unknown_shares = 1; )" +
                     std::string(more));
}

Site::Site(const std::string& config_text, const std::string& ledger, std::uint32_t flags)
    : Site(host::InstanceOptions{
          .config_text = config_text, .state_path = ledger, .flags = flags}) {}

Site::Site(host::InstanceOptions options)
    : instance(load_library(), logging_here(std::move(options))), table(instance) {
  table.now = t0;
  table.add_pool("", 64);
  table.add_queue("q");
}

host::InstanceOptions Site::logging_here(host::InstanceOptions options) {
  options.log = [this](int, const char* message) { log.emplace_back(message); };
  return options;
}

runorder_job& Site::queued(std::string_view id, std::string_view user, std::int32_t ncpus) {
  runorder_job& job = table.add_job(id, 0);
  job.user = table.name(user);
  job.ncpus = ncpus;
  return job;
}

runorder_job& Site::running(std::string_view id, std::string_view user, std::int32_t ncpus,
                            std::int64_t start) {
  runorder_job& job = queued(id, user, ncpus);
  job.state = RUNORDER_JOB_RUNNING;
  job.start_time = start;
  return job;
}

runorder_job& Site::finished(std::string_view id, std::string_view user, std::int32_t ncpus,
                             std::int64_t start, std::int64_t end) {
  runorder_job& job = running(id, user, ncpus, start);
  job.state = RUNORDER_JOB_FINISHED;
  job.end_time = end;
  return job;
}

void Site::remove_jobs() {
  const std::int64_t now = table.now;
  const std::int64_t ncpus = table.pools[0].ncpus;
  table.clear();
  table.now = now;
  table.add_pool("", ncpus);
  table.add_queue("q");
}

Ids Site::run(std::int64_t now, runorder_mode mode) {
  table.now = now;
  result = instance.run(table.cycle(), mode);
  return ids({result.started, result.started_count});
}

void Site::run_and_save(std::int64_t now) {
  run(now);
  instance.save();
}

void Site::set_usage(const char* share, double history, std::int64_t now) {
  const runorder_usage_change change{"p", share, history};
  instance.set_usage(now, {&change, 1});
}

Ids Site::ids(std::span<const std::uint32_t> rows) const {
  Ids ids;
  for (const std::uint32_t row : rows) ids.emplace_back(table.job_id(row));
  return ids;
}

std::uint32_t Site::row(std::string_view id) const {
  for (std::uint32_t row = 0; row < table.jobs.size(); ++row) {
    if (table.job_id(row) == id) return row;
  }
  throw std::out_of_range("no job " + std::string(id));
}

std::string Site::reason(std::string_view id) const {
  return instance.api().reason_code(result.reasons[row(id)]);
}

runorder_share Site::share(std::string_view name, std::int64_t now) {
  runorder_share found{};
  instance.list_shares(now == 0 ? table.now : now, [&](const runorder_share& share) {
    if (share.name == name) found = share;
  });
  found.policy = found.name = found.parent = nullptr;
  return found;
}

std::size_t Site::times_logged(std::string_view text) const {
  return static_cast<std::size_t>(std::ranges::count_if(
      log, [text](const std::string& line) { return line.find(text) != std::string::npos; }));
}

testing::AssertionResult fails(const std::function<void()>& call, runorder_status status,
                               std::string_view text) {
  try {
    call();
  } catch (const host::Error& error) {
    if (error.status() == status) return has(error.what(), text);
    return testing::AssertionFailure() << "status " << error.status() << ": " << error.what();
  }
  return testing::AssertionFailure() << "the call succeeded";
}

void in_child(const std::function<void()>& part) {
  std::fflush(nullptr);
  const pid_t child = ::fork();
  ASSERT_GE(child, 0);
  if (child == 0) {
    try {
      part();
    } catch (const std::exception& error) {
      ADD_FAILURE() << error.what();
    }
    std::fflush(nullptr);
    ::_exit(testing::Test::HasFailure() ? 1 : 0);
  }
  int status = -1;
  ::waitpid(child, &status, 0);
  EXPECT_EQ(status, 0) << "the child process failed";
}

}  // namespace runorder::test_support
