#include "hooks/harness/slurm/live_queue.h"

#include <algorithm>
#include <map>
#include <span>
#include <stdexcept>

#include "hooks/harness/slurm/live_nodes.h"
#include "hooks/harness/slurm/slurm_text.h"
#include "hooks/slurm/model/bands.h"
#include "hooks/slurm/model/hold_note.h"
#include "hooks/slurm/model/job_table.h"
#include "hooks/slurm/model/whole_nodes.h"

namespace runorder::harness {
namespace {

using namespace slurm_text;
using slurm::Obstacle;

// One job's part of squeue's reply.
class JobLine {
 public:
  explicit JobLine(std::span<const std::string_view> fields) : fields_(fields) {}

  std::string_view operator[](JobField field) const {
    const std::string_view text = trim(fields_[static_cast<std::size_t>(field)]);
    return text == "(null)" ? "" : text;
  }
  std::int64_t integer(JobField field) const { return leading_integer((*this)[field]); }

  std::optional<slurm::HoldNote> hold() const {
    const auto note = slurm::read_hold_note((*this)[JobField::system_comment]);
    return note && note->holds(integer(JobField::eligible_time)) ? note : std::nullopt;
  }

 private:
  std::span<const std::string_view> fields_;
};

bool is_obstacle(std::string_view reason) {
  // Slurm gives the long one also to a job that merely ranks below another partition's.
  return reason != "None" && reason != "Priority" && reason != "Resources" &&
         reason != "BeginTime" && reason != "PartitionDown" && reason != "PartitionInactive" &&
         !reason.starts_with("Nodes required for job");
}

bool runs_our_plugin(const ClientReplies& replies) {
  return setting_of(replies.config, "PriorityType") == "priority/runorder";
}

class QueueReader {
 public:
  QueueReader(const ClientReplies& replies, Accounts accounts, Snapshot& snapshot)
      : snapshot_(snapshot),
        partitions_(add_live_partitions(replies, snapshot)),
        whole_nodes_(replies.whole_nodes),
        runs_our_plugin_(runs_our_plugin(replies)),
        vouches_(accounts == Accounts::vouched ||
                 setting_of(replies.config, "AccountingStorageType").ends_with("slurmdbd")) {
    image_.now = replies.now;
    image_.pools = snapshot.pools;
    image_.queues = snapshot.queues;
    for (const std::string_view line : split(replies.qos, "\n")) {
      const std::vector<std::string_view> fields = split(line, "|");
      if (fields.size() != 3) continue;
      qos_[fields[0]] = {static_cast<std::uint32_t>(leading_integer(fields[1])),
                         ascii::parse<double>(fields[2]).value_or(1)};
    }
  }

  void read(const JobLine& job) {
    if (job[JobField::state] == "PD") {
      read_waiting(job);
    } else if (!job[JobField::node_list].empty() && job[JobField::state] != "S") {
      read_run(job);
    }
  }

  void fill_snapshot(const runorder_rules& rules) {
    slurm::JobTable table;
    table.build(image_, rules,
                [](const slurm::Owner& owner) { return std::pair(owner.user_id, owner.group_id); });
    for (const runorder_job& row : table.rows()) {
      runorder_job& added = (row.flags & RUNORDER_JOB_ALTERNATIVE) != 0
                                ? snapshot_.add_alternative(row.queue)
                                : snapshot_.add_job(ids_[row.id], row.queue);
      const std::uint64_t key = added.id;
      added = row;
      added.id = key;
    }
    snapshot_.now = image_.now;
  }

 private:
  struct Qos {
    std::uint32_t priority = 0;
    double usage_factor = 1;
  };

  // The image knows a job by its place in ids_, and its owner by the handles of the names.
  std::uint32_t note_id(const JobLine& job) {
    ids_.push_back(job[JobField::id]);
    return static_cast<std::uint32_t>(ids_.size() - 1);
  }

  slurm::Owner owner_of(const JobLine& job) {
    return {snapshot_.name(job[JobField::user]), snapshot_.name(job[JobField::group]),
            snapshot_.name(job[JobField::account]), vouches_};
  }

  slurm::Resources resources_of(const JobLine& job, std::uint32_t queue) {
    const auto amount = [&](std::string_view name) {
      return resource_of(job[JobField::resources], name);
    };
    const bool is_billed = !value_of(job[JobField::resources], "billing", ',').empty();
    return {
        .mem_kb = static_cast<std::int64_t>(amount("mem")),
        .walltime_seconds = seconds_of(job[JobField::time_limit]).value_or(0),
        .billing = amount(is_billed ? "billing" : "cpu") * qos_[job[JobField::qos]].usage_factor,
        .ncpus = static_cast<std::int32_t>(amount("cpu")),
        .ngpus = static_cast<std::int32_t>(amount("gres/gpu")),
        .queue = queue};
  }

  slurm::Request request_of(const JobLine& job, std::uint32_t queue) {
    slurm::Resources resources = resources_of(job, queue);
    if (job[JobField::exclusive] == whole_nodes_) {
      const auto cpus = static_cast<std::int32_t>(slurm::cpus_in_whole_nodes(
          resources.ncpus, small_integer(job[JobField::nodes]),
          partitions_[queue].most_cpus_per_node, image_.pools[image_.queues[queue].pool].ncpus));
      if (resources.billing == resources.ncpus) resources.billing = cpus;
      resources.ncpus = cpus;
    }
    return {resources, static_cast<std::uint32_t>(job.integer(JobField::priority))};
  }

  void read_waiting(const JobLine& job) {
    const auto priority = static_cast<std::uint32_t>(job.integer(JobField::priority));
    slurm::WaitingJob waiting{
        .id = note_id(job),
        .array_id = static_cast<std::uint32_t>(job.integer(JobField::array_id)),
        .first_request = static_cast<std::uint32_t>(image_.requests.size()),
        .qos_priority = qos_[job[JobField::qos]].priority,
        .owner = owner_of(job),
        .nice = small_integer(job[JobField::nice]),
        .submit_time = job.integer(JobField::submit_time),
        .own_begin = job.integer(JobField::eligible_time),
        .held = priority == 0,
        .priority_is_set = runs_our_plugin_ && !slurm::is_in_a_band(priority),
    };
    bool is_obstructed = is_obstacle(job[JobField::reason]);
    if (const std::optional<slurm::HoldNote> note = job.hold()) {
      waiting.own_begin = note->own_begin;
      is_obstructed = slurm::names_an_obstacle(note->why);
    }
    is_obstructed = is_obstructed || waiting.own_begin > image_.now ||
                    !job[JobField::dependency].empty() || !job[JobField::reservation].empty();

    bool has_nodes = false;
    for (const std::string_view name : split(job[JobField::partitions], ",")) {
      const std::optional<std::uint32_t> queue = snapshot_.find_queue(name);
      if (!queue) continue;
      has_nodes = has_nodes || job.integer(JobField::nodes) <= partitions_[*queue].usable_nodes;
      image_.requests.push_back(request_of(job, *queue));
      ++waiting.request_count;
    }
    if (waiting.request_count == 0) return;
    for (slurm::Request& request : std::span(image_.requests).subspan(waiting.first_request)) {
      if (is_obstructed || !has_nodes) request.obstacle = Obstacle::other;
    }
    image_.waiting.push_back(waiting);
  }

  void read_run(const JobLine& job) {
    const std::optional<std::uint32_t> queue =
        snapshot_.find_queue(split(job[JobField::partitions], ",").front());
    if (!queue) return;
    const bool lasts = job[JobField::state] == "R" || job[JobField::state] == "CF";
    const std::int64_t start = job.integer(JobField::start_time);
    image_.now = std::max(image_.now, start);
    image_.runs.push_back({note_id(job), owner_of(job), resources_of(job, *queue), start,
                           lasts ? 0 : std::max(start, job.integer(JobField::end_time))});
  }

  Snapshot& snapshot_;
  std::vector<LivePartition> partitions_;
  std::string_view whole_nodes_;
  bool runs_our_plugin_;
  bool vouches_;
  std::map<std::string_view, Qos> qos_;
  slurm::QueueImage image_;
  std::vector<std::string_view> ids_;
};

template <typename Visitor>
void for_each_job(const ClientReplies& replies, Visitor visit) {
  constexpr auto width = static_cast<std::size_t>(JobField::count);
  const std::vector<std::string_view> fields = split(replies.jobs, replies.separator);
  if (fields.size() % width != 1) {
    throw std::runtime_error(
        "squeue's reply is not in the form asked for; is it older than 22.05?");
  }
  for (std::size_t first = 0; first + width < fields.size(); first += width) {
    visit(JobLine(std::span(fields).subspan(first, width)));
  }
}

}  // namespace

void read_live_queue(const ClientReplies& replies, const runorder_rules& rules, Accounts accounts,
                     Snapshot& snapshot) {
  QueueReader reader(replies, accounts, snapshot);
  for_each_job(replies, [&](const JobLine& job) { reader.read(job); });
  reader.fill_snapshot(rules);
}

std::string reason_in_slurm(const ClientReplies& replies, std::string_view id) {
  std::string reason;
  for_each_job(replies, [&](const JobLine& job) {
    if (job[JobField::id] != id || job[JobField::state] != "PD") return;
    reason = job[JobField::reason];
    if (const std::optional<slurm::HoldNote> note = job.hold()) {
      reason =
          std::string(note->why) + " (runorder holds it back), which squeue shows as " + reason;
    }
  });
  return reason;
}

std::optional<std::uint32_t> priority_set_in_slurm(const ClientReplies& replies,
                                                   std::string_view id) {
  std::optional<std::uint32_t> found;
  for_each_job(replies, [&](const JobLine& job) {
    if (job[JobField::id] != id || job[JobField::state] != "PD") return;
    const auto priority = static_cast<std::uint32_t>(job.integer(JobField::priority));
    if (priority != 0 && !slurm::is_in_a_band(priority)) found = priority;
  });
  return runs_our_plugin(replies) ? found : std::nullopt;
}

}  // namespace runorder::harness
