// Answers as the libpbs of OpenPBS 23.06 was seen to, from the stand-in's state.
#include "hooks/pbs/server/libpbs.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstddef>
#include <deque>
#include <memory>
#include <set>
#include <utility>

#include "hooks/pbs/cluster/indices.h"
#include "hooks/pbs/server/values.h"
#include "tests/pbs/stand_in/state.h"

namespace {

using namespace runorder;
using namespace runorder::pbs::libpbs;
using pbs::Record;
using stand_in::Records;

static_assert(sizeof(AttributeNode) == 40 && offsetof(AttributeNode, value) == 24);
static_assert(sizeof(ReplyNode) == 32 && offsetof(ReplyNode, attributes) == 16);

struct Reply {
  Records records;
  std::deque<ReplyNode> nodes;
  std::deque<AttributeNode> attributes;
};

stand_in::State state;
std::map<const ReplyNode*, std::unique_ptr<Reply>> replies;
int error = 0;

bool fails(std::string_view function, std::string_view job = {}) {
  error = 0;
  const Record* fault = stand_in::find(state["fault"], function);
  if (fault == nullptr || (!fault->get("job").empty() && fault->get("job") != job)) return false;
  if (fault->get("does") == "hang") pause();
  if (fault->get("does") == "crash") raise(SIGKILL);
  error = static_cast<int>(pbs::parse_integer(fault->get("error")).value_or(0));
  return true;
}

ReplyNode* reply_with(Records records, const AttributeNode* wanted) {
  if (records.empty()) return nullptr;
  std::set<std::string> names;
  for (; wanted != nullptr; wanted = wanted->next) names.insert(wanted->name);
  auto reply = std::make_unique<Reply>(Reply{.records = std::move(records)});
  ReplyNode* first = nullptr;
  ReplyNode** next_node = &first;
  for (const Record& record : reply->records) {
    ReplyNode& node = reply->nodes.emplace_back(ReplyNode{.name = record.name.c_str()});
    *std::exchange(next_node, &node.next) = &node;
    AttributeNode** next = &node.attributes;
    for (const auto& [name, resource, value] : record.attributes) {
      if (!names.empty() && !names.contains(name)) continue;
      AttributeNode& attribute = reply->attributes.emplace_back(AttributeNode{
          nullptr, name.c_str(), resource.empty() ? nullptr : resource.c_str(), value.c_str()});
      *std::exchange(next, &attribute.next) = &attribute;
    }
  }
  replies[first] = std::move(reply);
  return first;
}

ReplyNode* stat(std::string_view function, const std::string& kind, const AttributeNode* wanted) {
  return fails(function) ? nullptr : reply_with(state[kind], wanted);
}

bool has_ended(const Record& job) {
  return job.get("job_state") == "F" || job.get("job_state") == "X";
}

bool lacks_history() {
  if (!pbs::is_true(state["server"].at(0).get("job_history_enable"))) error = history_is_off;
  return error != 0;
}

int check_alteration(const Record* job, const AttributeNode* attribute) {
  if (job == nullptr) return unknown_job;
  if (!pbs::index_of(job->name).empty()) return invalid_request;
  if (has_ended(*job)) return job_has_finished;
  if (job->get("job_state") == "R" || job->get("job_state") == "S") return job_is_running;
  for (; attribute != nullptr; attribute = attribute->next) {
    if (attribute->resource == nullptr) continue;
    if (stand_in::find(state["resource"], attribute->resource) == nullptr) return unknown_resource;
  }
  return 0;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int* __pbs_errno_location() { return &error; }
const char* pbs_geterrmsg(int /*connection*/) { return "refused\nby the stand-in"; }
void pbs_statfree(ReplyNode* reply) { replies.erase(reply); }

int pbs_connect(const char* /*server*/) {
  state = stand_in::load_state();
  return fails("pbs_connect") ? -1 : 1;
}

int pbs_disconnect(int /*connection*/) {
  stand_in::save_state(state);
  return 0;
}

ReplyNode* pbs_statserver(int, AttributeNode* wanted, const char*) {
  return stat("pbs_statserver", "server", wanted);
}
ReplyNode* pbs_statsched(int, AttributeNode* wanted, const char*) {
  return stat("pbs_statsched", "sched", wanted);
}
ReplyNode* pbs_statque(int, const char*, AttributeNode* wanted, const char*) {
  return stat("pbs_statque", "queue", wanted);
}
ReplyNode* pbs_statvnode(int, const char*, AttributeNode* wanted, const char*) {
  return stat("pbs_statvnode", "vnode", wanted);
}
ReplyNode* pbs_statrsc(int, const char*, AttributeNode* wanted, const char*) {
  return stat("pbs_statrsc", "resource", wanted);
}
ReplyNode* pbs_stathook(int, const char*, AttributeNode* wanted, const char*) {
  return stat("pbs_stathook", "hook", wanted);
}

// "S" gives the live jobs; "x" with a criterion gives the history, but never its subjobs.
ReplyNode* pbs_selstat(int, AttributeNode* criterion, AttributeNode* wanted, const char* extend) {
  const bool wants_history = std::string_view(extend) == "x";
  if (fails("pbs_selstat") || (wants_history && lacks_history())) return nullptr;
  Records jobs = state["job"];
  std::erase_if(jobs, [&](const Record& job) {
    if (!wants_history) return has_ended(job);
    return !pbs::index_of(job.name).empty() || criterion->op != op_at_least ||
           pbs::parse_integer(job.get(criterion->name)) < pbs::parse_integer(criterion->value);
  });
  return reply_with(std::move(jobs), wanted);
}

// Only for lists of subjobs. One that has no record of its own echoes its array.
ReplyNode* pbs_statjob(int, const char* ids, AttributeNode* wanted, const char*) {
  if (fails("pbs_statjob") || lacks_history()) return nullptr;
  Records jobs;
  for (const std::string_view range : pbs::split(ids, ',')) {
    const Record* array = stand_in::find(state["job"], pbs::array_id_of(range));
    if (array == nullptr) continue;
    for (const std::int64_t index : pbs::expand_indices(pbs::index_of(range))) {
      const std::string id = pbs::subjob_id(array->name, std::to_string(index));
      const Record* own = stand_in::find(state["job"], id);
      jobs.push_back(own != nullptr ? *own : Record{id, array->attributes});
      if (own == nullptr) stand_in::set(jobs.back(), {"job_state", "", "X"});
    }
  }
  if (jobs.empty()) error = unknown_job;
  return reply_with(std::move(jobs), wanted);
}

int pbs_alterjob(int, const char* id, AttributeNode* attribute, const char*) {
  if (fails("pbs_alterjob", id)) return error;
  Record* job = stand_in::find(state["job"], id);
  error = check_alteration(job, attribute);
  if (error != 0) return error;
  state["alter"].push_back({.name = id});
  for (; attribute != nullptr; attribute = attribute->next) {
    stand_in::set(*job, {attribute->name, attribute->resource != nullptr ? attribute->resource : "",
                         attribute->value});
  }
  return 0;
}

}  // extern "C"
#pragma GCC visibility pop
