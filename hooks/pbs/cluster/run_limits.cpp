#include "hooks/pbs/cluster/run_limits.h"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/trim.hpp>

#include "hooks/pbs/server/values.h"

namespace runorder::pbs {
namespace {

struct PlainLimit {
  std::string_view attribute;
  char entity;
};

constexpr std::array plain_limits{PlainLimit{"max_running", 'o'}, PlainLimit{"max_user_run", 'u'},
                                  PlainLimit{"max_user_res", 'u'}, PlainLimit{"max_group_run", 'g'},
                                  PlainLimit{"max_group_res", 'g'}};

const std::string& entity_of(const Job& job, char entity) {
  static const std::string everyone;
  switch (entity) {
    case 'u':
      return job.user;
    case 'g':
      return job.group;
    case 'p':
      return job.project;
    default:
      return everyone;
  }
}

double need_of(const Job& job, const std::string& resource) {
  return resource.empty() ? 1 : job.amount(resource);
}

std::string trimmed(std::string_view text) {
  return boost::trim_copy_if(std::string(text), boost::is_any_of(" \t[]\"'"));
}

}  // namespace

RunLimits::RunLimits(const Cluster& cluster) {
  read(cluster.server, "");
  for (const Record& queue : cluster.queues) read(queue, queue.name);
  for (const Job& job : cluster.jobs) {
    if (job.state == JobState::running && !job.array) count(job);
  }
}

void RunLimits::read(const Record& object, const std::string& queue) {
  for (const Attribute& attribute : object.attributes) {
    const auto& [name, resource, value] = attribute;
    if (name == "max_run" || name == "max_run_res") read_entries(queue, attribute);
    const std::optional<double> amount = parse_amount(value);
    if (!amount) continue;
    const auto* plain = std::ranges::find(plain_limits, name, &PlainLimit::attribute);
    // Of the available resources, only those that the server counts as assigned are used up.
    const bool is_consumed =
        name == "resources_available" && !object.get("resources_assigned", resource).empty();
    if (plain == plain_limits.end() && !is_consumed) continue;
    std::optional<double>& most =
        find_or_add(queue, is_consumed ? 'o' : plain->entity, resource).generic;
    most = std::min(most.value_or(*amount), *amount);
  }
}

// Such as "[u:PBS_GENERIC=4],[g:staff=2gb]".
void RunLimits::read_entries(const std::string& queue, const Attribute& attribute) {
  for (const std::string_view text : split(attribute.value, ',')) {
    const std::string entry = trimmed(text);
    const std::size_t colon = entry.find(':');
    const std::size_t equals = entry.rfind('=');
    if (equals == std::string::npos || colon >= equals) continue;
    const std::optional<double> amount = parse_amount(trimmed(entry.substr(equals + 1)));
    if (!amount) continue;
    Limit& limit = find_or_add(queue, entry.front(), attribute.resource);
    const std::string name = trimmed(entry.substr(colon + 1, equals - colon - 1));
    if (name == "PBS_GENERIC" || name == "PBS_ALL") {
      limit.generic = std::min(limit.generic.value_or(*amount), *amount);
    } else {
      limit.named[name] = *amount;
    }
  }
}

RunLimits::Limit& RunLimits::find_or_add(const std::string& queue, char entity,
                                         const std::string& resource) {
  std::vector<Limit>& limits = limits_[queue];
  for (Limit& limit : limits) {
    if (limit.entity == entity && limit.resource == resource) return limit;
  }
  return limits.emplace_back(Limit{.entity = entity, .resource = resource});
}

bool RunLimits::allow(const Job& job) const {
  const auto allows = [&job](const Limit& limit) {
    const std::string& entity = entity_of(job, limit.entity);
    const auto named = limit.named.find(entity);
    const std::optional<double> most = named != limit.named.end() ? named->second : limit.generic;
    const double need = need_of(job, limit.resource);
    if (!most || need == 0) return true;
    const auto used = limit.used.find(entity);
    return need + (used != limit.used.end() ? used->second : 0) <= *most;
  };
  const auto allows_in = [&](const std::string& queue) {
    const auto limits = limits_.find(queue);
    return limits == limits_.end() || std::ranges::all_of(limits->second, allows);
  };
  return allows_in("") && allows_in(job.queue);
}

void RunLimits::count(const Job& job) {
  for (const std::string& queue : {std::string(), job.queue}) {
    const auto limits = limits_.find(queue);
    if (limits == limits_.end()) continue;
    for (Limit& limit : limits->second) {
      limit.used[entity_of(job, limit.entity)] += need_of(job, limit.resource);
    }
  }
}

}  // namespace runorder::pbs
