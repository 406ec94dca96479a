#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "core/config/expression.h"
#include "core/model/job_terms.h"

namespace runorder {

// Where the fairshare_* variables come from.
class ShareFigures {
 public:
  virtual double figure(Field field, const Job& job, Name queue) = 0;

 protected:
  ~ShareFigures() = default;
};

// Reads the variables of sort keys and formulas from a cycle's tables.
class JobValues {
 public:
  static constexpr int unbounded = 64;

  void bind(const CycleInput& input, std::span<const Name> site_resources, ShareFigures* shares);

  // Calls use(read, bits), where read(job index) gives the variable and `bits` bounds its range.
  // The caller's loop is thus compiled once per field, with no branch on the field inside it.
  template <typename Use>
  void with_reader(Variable variable, Use use) const;

  double value(Variable variable, JobIndex job) const;

  // Evaluates up to Formula::max_rows jobs on their requests; NaN where the formula has no value.
  void evaluate(const Expression& expression, std::span<const JobIndex> jobs,
                std::span<double> results);
  // The same, as if each job had asked for just the time that it has run, and used all its CPUs.
  void evaluate_after(const Expression& expression, std::span<const JobIndex> jobs,
                      std::span<const Seconds> elapsed, std::span<double> results);

  const CycleInput& input() const { return *input_; }

 private:
  static constexpr std::uint32_t not_passed = UINT32_MAX;

  double site_resource(std::uint32_t column, JobIndex job) const {
    if (column == not_passed) {
      return 0;
    }
    const double amount = input_->resource_values[job * input_->resource_names.size() + column];
    return std::isnan(amount) ? 0 : amount;
  }
  void gather(const Expression& expression, std::span<const JobIndex> jobs);

  const CycleInput* input_ = nullptr;
  ShareFigures* shares_ = nullptr;
  std::vector<std::uint32_t> column_of_resource_;
  std::vector<double> cells_;
  std::vector<const double*> columns_;
  std::vector<double> scratch_;
};

template <typename Use>
void JobValues::with_reader(Variable variable, Use use) const {
  const Table<Job> jobs = input_->jobs;
  const Table<Queue> queues = input_->queues;
  constexpr int word = 32;
  const auto from_row = [&](auto read, int bits) {
    use([=](JobIndex job) { return read(jobs[job]); }, bits);
  };
  switch (variable.field) {
    case Field::priority:
      return from_row([](const Job& job) { return job.priority; }, word);
    case Field::qos_priority:
      return from_row([](const Job& job) { return std::int64_t{job.qos_priority}; }, word);
    case Field::queue_priority:
      return from_row([=](const Job& job) { return queues[job.queue].priority; }, word);
    case Field::ncpus:
      return from_row([](const Job& job) { return std::int64_t{job.ncpus}; }, limits::count_bits);
    case Field::mem:
      return from_row([](const Job& job) { return job.mem_kb; }, limits::mem_kb_bits);
    case Field::ngpus:
      return from_row([](const Job& job) { return std::int64_t{job.ngpus}; }, limits::count_bits);
    case Field::walltime:
      return from_row([](const Job& job) { return job.walltime_seconds; }, limits::walltime_bits);
    case Field::cput:
      return from_row([](const Job& job) { return job.cput_seconds; }, limits::cput_bits);
    case Field::charge:
      return from_row([](const Job& job) { return default_charge(job); }, unbounded);
    case Field::eligible_time:
      return from_row(
          [now = input_->now](const Job& job) {
            return std::max<Seconds>(now - eligible_since(job), 0);
          },
          limits::time_bits);
    case Field::fairshare_perc:
    case Field::fairshare_tree_usage:
    case Field::fairshare_factor:
      return from_row(
          [=, this](const Job& job) {
            return shares_->figure(variable.field, job, queues[job.queue].name);
          },
          unbounded);
    case Field::site_resource:
      return use([column = column_of_resource_[variable.site_resource],
                  this](JobIndex job) { return site_resource(column, job); },
                 unbounded);
  }
}

}  // namespace runorder
