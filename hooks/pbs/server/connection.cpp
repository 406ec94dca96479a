#include "hooks/pbs/server/connection.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>

#include "hooks/pbs/server/libpbs.h"

namespace runorder::pbs {
namespace {

using libpbs::AttributeNode;
using libpbs::ReplyNode;

// A linked list of attributes. It points into what it was made from.
class AttributeList {
 public:
  explicit AttributeList(Connection::Names names) {
    for (const char* name : names) nodes_.push_back({.name = name, .value = ""});
  }
  explicit AttributeList(std::span<const Attribute> attributes) {
    for (const Attribute& attribute : attributes) {
      const char* resource = attribute.resource.empty() ? nullptr : attribute.resource.c_str();
      nodes_.push_back({nullptr, attribute.name.c_str(), resource, attribute.value.c_str()});
    }
  }

  AttributeNode* link() {
    for (std::size_t i = 1; i < nodes_.size(); ++i) nodes_[i - 1].next = &nodes_[i];
    return nodes_.empty() ? nullptr : nodes_.data();
  }

 private:
  std::vector<AttributeNode> nodes_;
};

const char* or_empty(const char* text) { return text != nullptr ? text : ""; }

// Reuses the record's memory.
void copy_reply(const ReplyNode& reply, Record& record) {
  record.name = or_empty(reply.name);
  std::size_t count = 0;
  for (const AttributeNode* node = reply.attributes; node != nullptr; node = node->next) {
    if (count == record.attributes.size()) record.attributes.emplace_back();
    Attribute& attribute = record.attributes[count++];
    attribute.name = or_empty(node->name);
    attribute.resource = or_empty(node->resource);
    attribute.value = or_empty(node->value);
  }
  record.attributes.resize(count);
}

// Never unloaded: libpbs leaves thread destructors behind.
void* open_libpbs(const std::string& exec) {
  std::string path = exec + "/lib64/libpbs.so.0";
  if (!std::filesystem::exists(path)) path = exec + "/lib/libpbs.so.0";
  void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) {
    throw std::runtime_error(fmt::format("cannot load libpbs: {}; check PBS_EXEC", dlerror()));
  }
  return handle;
}

}  // namespace

struct Connection::Library {
  using StatAll = ReplyNode*(int, AttributeNode*, const char*);
  using StatNamed = ReplyNode*(int, const char*, AttributeNode*, const char*);
  using Select = ReplyNode*(int, AttributeNode*, AttributeNode*, const char*);

  template <typename Function>
  Function* find(const char* name) const {
    void* symbol = dlsym(handle, name);
    if (symbol == nullptr) {
      throw std::runtime_error(fmt::format("libpbs has no {}; OpenPBS 23 is needed", name));
    }
    return reinterpret_cast<Function*>(symbol);
  }

  int& error() const { return *find<int*()>("__pbs_errno_location")(); }

  [[noreturn]] void fail(std::string_view action) const {
    const int code = error();
    const char* text = find<const char*(int)>("pbs_geterrmsg")(connection);
    throw ServerError(code,
                      fmt::format("cannot {}: {} (PBS error {})", action,
                                  text != nullptr ? text : "the server gave no reason", code));
  }

  template <typename Function, typename... Arguments>
  void stat(const char* function, std::string_view action, const RecordVisitor& visit,
            Arguments... arguments) const {
    error() = 0;
    const std::unique_ptr<ReplyNode, void (*)(ReplyNode*)> reply(
        find<Function>(function)(connection, arguments...), find<void(ReplyNode*)>("pbs_statfree"));
    if (reply == nullptr && error() != 0) fail(action);
    Record record;
    for (const ReplyNode* node = reply.get(); node != nullptr; node = node->next) {
      copy_reply(*node, record);
      visit(record);
    }
  }

  template <typename Function, typename... Arguments>
  std::vector<Record> list(const char* function, std::string_view action,
                           Arguments... arguments) const {
    std::vector<Record> records;
    stat<Function>(
        function, action, [&](const Record& record) { records.push_back(record); }, arguments...,
        nullptr);
    return records;
  }

  void* handle = nullptr;
  int connection = -1;
};

Connection::Connection(const PbsConf& conf) : library_(std::make_unique<Library>()) {
  library_->handle = open_libpbs(conf.exec);
  library_->connection = library_->find<int(const char*)>("pbs_connect")(nullptr);
  if (library_->connection < 0) {
    const int code = library_->error();
    throw ServerError(code, fmt::format("cannot connect to the PBS server (PBS error {}); "
                                        "check that `qstat -B` works",
                                        code));
  }
}

Connection::~Connection() {
  void* disconnect = dlsym(library_->handle, "pbs_disconnect");
  if (disconnect != nullptr) reinterpret_cast<int (*)(int)>(disconnect)(library_->connection);
}

Record Connection::server() {
  std::vector<Record> servers =
      library_->list<Library::StatAll>("pbs_statserver", "read the server", nullptr);
  return servers.empty() ? Record{} : std::move(servers.front());
}

std::vector<Record> Connection::schedulers() {
  return library_->list<Library::StatAll>("pbs_statsched", "read the schedulers", nullptr);
}

std::vector<Record> Connection::queues() {
  return library_->list<Library::StatNamed>("pbs_statque", "read the queues", "", nullptr);
}

std::vector<Record> Connection::vnodes(Names attributes) {
  try {
    return library_->list<Library::StatNamed>("pbs_statvnode", "read the vnodes", "",
                                              AttributeList(attributes).link());
  } catch (const ServerError& error) {
    if (error.code() == libpbs::no_nodes) return {};
    throw;
  }
}

std::vector<Record> Connection::resources() {
  return library_->list<Library::StatNamed>("pbs_statrsc", "read the resources", "", nullptr);
}

std::vector<Record> Connection::hooks() {
  return library_->list<Library::StatNamed>("pbs_stathook", "read the hooks", "", nullptr);
}

void Connection::live_jobs(Names attributes, const RecordVisitor& visit) {
  library_->stat<Library::Select>("pbs_selstat", "read the jobs", visit, nullptr,
                                  AttributeList(attributes).link(), "S");
}

void Connection::jobs_ended_since(std::int64_t time, Names attributes, const RecordVisitor& visit) {
  const std::string since = std::to_string(time);
  AttributeNode criterion{
      .name = "history_timestamp", .value = since.c_str(), .op = libpbs::op_at_least};
  library_->stat<Library::Select>("pbs_selstat", "read the job history", visit, &criterion,
                                  AttributeList(attributes).link(), "x");
}

void Connection::jobs_named(const std::string& ids, Names attributes, const RecordVisitor& visit) {
  library_->stat<Library::StatNamed>("pbs_statjob", "read the job history", visit, ids.c_str(),
                                     AttributeList(attributes).link(), "x");
}

void Connection::alter_job(const std::string& id, std::span<const Attribute> attributes) {
  auto* alter = library_->find<int(int, const char*, AttributeNode*, const char*)>("pbs_alterjob");
  if (alter(library_->connection, id.c_str(), AttributeList(attributes).link(), nullptr) != 0) {
    library_->fail("alter job " + id);
  }
}

}  // namespace runorder::pbs
