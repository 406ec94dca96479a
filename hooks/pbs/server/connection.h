#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "hooks/pbs/server/pbs_conf.h"
#include "hooks/pbs/server/record.h"

namespace runorder::pbs {

class ServerError : public std::runtime_error {
 public:
  ServerError(int code, const std::string& message) : std::runtime_error(message), code_(code) {}

  int code() const { return code_; }  // as in libpbs.h

 private:
  int code_;
};

// A connection to the default server, through the site's own libpbs. Calls throw ServerError.
class Connection {
 public:
  using Names = std::span<const char* const>;

  explicit Connection(const PbsConf& conf);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  Record server();
  std::vector<Record> schedulers();
  std::vector<Record> queues();
  std::vector<Record> vnodes(Names attributes);
  std::vector<Record> resources();
  std::vector<Record> hooks();

  // Jobs, array parents and running subjobs.
  void live_jobs(Names attributes, const RecordVisitor& visit);
  // Jobs and array parents that entered the history at or after that time.
  void jobs_ended_since(std::int64_t time, Names attributes, const RecordVisitor& visit);
  // The jobs of a comma-separated list, finished or not.
  void jobs_named(const std::string& ids, Names attributes, const RecordVisitor& visit);

  void alter_job(const std::string& id, std::span<const Attribute> attributes);

 private:
  struct Library;

  std::unique_ptr<Library> library_;
};

}  // namespace runorder::pbs
