#include <ctime>
#include <functional>
#include <unordered_map>
#include <unordered_set>

#include "core/text/lines.h"
#include "hooks/harness/frame/input.h"
#include "hooks/harness/snapshot/entry_rules.h"
#include "hooks/harness/snapshot/repeated_job.h"
#include "hooks/harness/snapshot/snapshot.h"
#include "hooks/harness/text/json_syntax.h"

namespace runorder::harness {
namespace {

static_assert(input_padding >= simdjson::SIMDJSON_PADDING);

// Reads a pool, queue or job and hands it to `add`. Any error is given the entry's name, even one
// that comes before the name does.
template <typename Entry, std::size_t count, typename Add>
void read_entry(JsonField object, std::string_view kind,
                const std::array<KeyRule<Entry>, count>& rules, Add add) {
  Entry entry;
  std::optional<BadValue> error;
  MemberReader read_member(rules, entry);
  object.for_each_member([&](const JsonField& member) {
    if (error && member.key() != rules.front().key) return;
    try {
      read_member(member);
    } catch (const BadValue& bad) {
      if (!error) error = bad;
    }
  });
  try {
    if (error) throw BadValue(*error);
    add(entry);
  } catch (const BadValue& bad) {
    const std::string name = entry.name.empty() ? "" : fmt::format(" \"{}\"", entry.name);
    throw BadValue(bad.where(), fmt::format("{}{}: {}", kind, name, bad.what()));
  }
}

// Everything but the jobs, which refer to it wherever it stands in the file.
struct Outline {
  Snapshot& snapshot;
  std::optional<PoolEntry> capacity;
  std::vector<std::pair<const char*, PoolEntry>> pools;
  std::vector<std::pair<const char*, QueueEntry>> queues;
  std::size_t job_count = 0;
};

void check_room(const JsonField& entry, std::size_t used, std::size_t limit, const char* plural) {
  if (used >= limit) entry.fail(fmt::format("there are more than {} {}", limit, plural));
}

void read_capacity(JsonField& object, Outline& outline) {
  read_entry(object, "capacity", pool_rules, [&](const PoolEntry& pool) {
    if (pool.row.ncpus == RUNORDER_UNLIMITED) object.fail("ncpus is missing");
    outline.capacity = pool;
  });
}

void read_pools(JsonField& list, Outline& outline) {
  list.for_each_element("each of pools", [&](const JsonField& object) {
    check_room(object, outline.pools.size(), most::pools, "pools");
    read_entry(object, "pool", pool_rules, [&](const PoolEntry& pool) {
      if (pool.name.empty()) object.fail("name is missing");
      outline.pools.emplace_back(object.where(), pool);
    });
  });
}

void read_queues(JsonField& list, Outline& outline) {
  list.for_each_element("each of queues", [&](const JsonField& object) {
    check_room(object, outline.queues.size(), most::queues, "queues");
    read_entry(object, "queue", queue_rules, [&](const QueueEntry& queue) {
      if (queue.name.empty()) object.fail("name is missing");
      outline.queues.emplace_back(object.where(), queue);
    });
  });
}

void read_usage(JsonField& object, Outline& outline) {
  auto& seeds = outline.snapshot.usage_seeds.emplace();
  std::unordered_set<std::string_view> seen;
  object.for_each_member([&](JsonField share) {
    try {
      if (share.key_as_name().empty()) share.fail("a share needs a name");
      if (!seen.insert(share.key()).second)
        share.fail(fmt::format("{} is given twice", share.key()));
      if (!share.is_null())
        seeds.push_back({std::string(share.key()), share.number(0, most::usage)});
    } catch (const BadValue& bad) {
      throw BadValue(bad.where(), std::string("usage: ") + bad.what());
    }
  });
}

void count_jobs(JsonField& list, Outline& outline) {
  list.for_each_element("", [&](const JsonField& object) {
    check_room(object, outline.job_count++, most::jobs, "jobs");
  });
}

constexpr auto outline_rules = std::to_array<KeyRule<Outline>>({
    {"$schema", [](auto& in, auto& /*outline*/) { in.text(); }},
    {"now", [](auto& in, auto& outline) { outline.snapshot.now = in.time().seconds; }},
    {"capacity", read_capacity},
    {"pools", read_pools},
    {"queues", read_queues},
    {"usage", read_usage},
    {"usage_as_of",
     [](auto& in, auto& outline) { outline.snapshot.usage_as_of = in.time().seconds; }},
    {"jobs", count_jobs},
});

void add_pools_and_queues(const Outline& outline) {
  Snapshot& snapshot = outline.snapshot;
  std::unordered_map<std::string_view, std::uint32_t> pool_indexes;
  const auto add_pool = [&](const PoolEntry& pool) {
    const auto index =
        snapshot.add_pool(pool.name, pool.row.ncpus, pool.row.mem_kb, pool.row.ngpus);
    return pool_indexes.emplace(pool.name, index).second;
  };
  if (outline.capacity) {
    add_pool(*outline.capacity);
    pool_indexes.emplace("", 0);
  }
  for (const auto& [where, pool] : outline.pools) {
    if (!add_pool(pool))
      throw BadValue(where, fmt::format("pool \"{}\" is listed twice", pool.name));
  }
  for (const auto& [where, queue] : outline.queues) {
    const std::string subject = fmt::format("queue \"{}\"", queue.name);
    if (snapshot.find_queue(queue.name)) throw BadValue(where, subject + " is listed twice");
    if (!pool_indexes.contains(queue.pool)) {
      throw BadValue(where,
                     queue.pool.empty()
                         ? subject + ": pool is missing, and there is no capacity"
                         : fmt::format("{}: pool \"{}\" is not in pools", subject, queue.pool));
    }
    const auto index = snapshot.add_queue(queue.name, pool_indexes[queue.pool], queue.priority);
    snapshot.queues[index].backfill_depth = queue.backfill_depth;
    if (!queue.started) snapshot.queues[index].flags |= RUNORDER_QUEUE_STOPPED;
  }
}

std::uint32_t queue_index(const JsonField& job, std::string_view name, const Snapshot& snapshot) {
  const std::optional<std::uint32_t> index = snapshot.find_queue(name);
  if (!index) job.fail(fmt::format("queue \"{}\" is not in queues", name));
  return *index;
}

void set_times(const JsonField& object, const JobEntry& job, std::int64_t now, runorder_job& row) {
  const Timestamp queued = job.qtime.value_or(Timestamp{now});
  row.submit_time = queued.seconds;
  row.submit_rank = queued.microseconds;
  if (row.state == RUNORDER_JOB_RUNNING) row.start_time = job.start.value_or(now);
  if (row.state != RUNORDER_JOB_FINISHED) return;
  row.end_time = job.end.value_or(now);
  row.start_time = job.start.value_or(row.end_time);
  if (row.end_time < row.start_time) {
    object.fail(fmt::format("end {} is before start {}", row.end_time, row.start_time));
  }
}

void add_other_queues(const JsonField& object, const JobEntry& job, Snapshot& snapshot) {
  std::unordered_set<std::string_view> seen = {job.queue};
  const std::uint32_t state = job.row.state;
  for (const std::string_view name : job.other_queues) {
    const std::uint32_t queue = queue_index(object, name, snapshot);
    if (!seen.insert(name).second) object.fail(fmt::format("queue \"{}\" is named twice", name));
    check_room(object, snapshot.jobs.size(), most::jobs, "jobs");
    // A job that has started is in one queue only.
    if (state != RUNORDER_JOB_RUNNING && state != RUNORDER_JOB_FINISHED) {
      snapshot.add_alternative(queue);
    }
  }
}

void add_job(const JsonField& object, const JobEntry& job, Snapshot& snapshot) {
  if (job.name.empty()) object.fail("id is missing");
  if (job.queue.empty()) object.fail("queue is missing");
  runorder_job row = job.row;
  row.queue = queue_index(object, job.queue, snapshot);
  row.user = snapshot.name(job.user);
  row.group = snapshot.name(job.group);
  row.account = snapshot.name(job.account);
  row.share = snapshot.name(job.share);
  set_times(object, job, snapshot.now, row);
  row.id = snapshot.add_job(job.name, row.queue).id;
  snapshot.jobs.back() = row;
  for (const auto& [name, value] : job.resources) snapshot.set_resource(name, value);
  if (!job.other_queues.empty()) add_other_queues(object, job, snapshot);
}

JsonField root_of(simdjson::ondemand::document& document) {
  document.rewind();
  if (document.is_scalar()) throw BadValue(nullptr, "the snapshot must be an object in { }");
  return {"the snapshot", document.get_value()};
}

void for_each_job(simdjson::ondemand::document& document,
                  const std::function<void(const JsonField&)>& visit) {
  root_of(document).for_each_member([&](JsonField list) {
    if (list.key() == "jobs" && !list.is_null()) list.for_each_element("each of jobs", visit);
  });
}

void read_document(simdjson::ondemand::document& document, Snapshot& snapshot) {
  snapshot.now = std::time(nullptr);
  Outline outline{snapshot};
  root_of(document).for_each_member(MemberReader(outline_rules, outline));
  if (const char* rest = nullptr; document.current_location().get(rest) == simdjson::SUCCESS) {
    throw BadValue(rest, "there is more text after the snapshot's closing }");
  }
  if (!outline.capacity && outline.pools.empty()) {
    throw BadValue(nullptr, R"(capacity is missing; add, say, "capacity": {"ncpus": 64})");
  }
  add_pools_and_queues(outline);

  snapshot.jobs.reserve(outline.job_count);
  for_each_job(document, [&](const JsonField& object) {
    read_entry(object, "job", job_rules,
               [&](const JobEntry& job) { add_job(object, job, snapshot); });
  });

  const std::optional<RepeatedJob> repeated = find_repeated_job(snapshot);
  if (!repeated) return;
  std::size_t position = 0;
  for_each_job(document, [&](const JsonField& object) {
    if (position++ != repeated->position) return;
    object.fail(fmt::format("job \"{}\" is listed twice; each job needs its own id", repeated->id));
  });
}

std::runtime_error error_at(const std::string& file, std::string_view text, std::size_t offset,
                            std::string_view message) {
  const std::string_view before = text.substr(0, offset);
  const std::size_t column = before.size() - (before.rfind('\n') + 1) + 1;
  return std::runtime_error(
      fmt::format("{}:{}:{}: {}", file, line_number_at(text, offset), column, message));
}

}  // namespace

void parse_snapshot(std::string text, const std::string& file_name, Snapshot& snapshot) {
  text.reserve(text.size() + input_padding);
  try {
    simdjson::ondemand::parser parser;
    simdjson::ondemand::document document =
        parser.iterate(text.data(), text.size(), text.capacity());
    read_document(document, snapshot);
  } catch (const BadValue& bad) {
    const auto offset = bad.where() != nullptr ? bad.where() - text.data() : 0;
    throw error_at(file_name, text, static_cast<std::size_t>(offset), bad.what());
  } catch (const simdjson::simdjson_error& error) {
    if (error.error() == simdjson::MEMALLOC) throw std::bad_alloc();
    if (error.error() == simdjson::EMPTY)
      throw error_at(file_name, text, 0, "the snapshot is empty");
    // simdjson is quick because it keeps no track of where it is, so a slower parser has a look.
    const JsonSyntaxError syntax =
        find_json_syntax_error(text).value_or(JsonSyntaxError{text.find('\0'), error.what()});
    throw error_at(file_name, text, syntax.offset, "not valid JSON: " + syntax.cause);
  }
}

void read_snapshot(const std::string& path, Snapshot& snapshot) {
  parse_snapshot(read_input(path, most::file_bytes), input_name(path), snapshot);
}

}  // namespace runorder::harness
