#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/containers/buffer.h"
#include "core/order/keys/job_key.h"
#include "core/order/queue_plan.h"

namespace runorder {

// Packs all that orders a job, but for fair share, into its JobKey, without losing a bit. If the
// criteria's stated ranges fit, that takes no pass of its own. If not, their real ranges are
// measured; and should even those not fit, the widest criteria are replaced by the jobs' ranks
// under them.
class KeyPacker {
 public:
  static constexpr std::size_t block_size = Formula::max_rows;

  void begin(const Rules& rules, const QueuePlans& plans, JobValues& values);
  // Takes up to block_size keys that hold just their rows, while those rows are in the cache.
  void take(std::span<JobKey> block);
  // Completes the keys. Call it once the policies have settled.
  KeyLayout finish(std::span<JobKey> keys, std::span<JobKey> spare_room);

  double formula_value(JobIndex job) const { return formula_values_[job]; }
  std::uint32_t formula_failures() const { return formula_failures_; }
  JobIndex first_formula_failure() const { return first_formula_failure_; }

 private:
  enum class Part : std::uint8_t { lead, sort_keys, arrival };
  enum class Source : std::uint8_t { express, formula, variable, arrival, rank };
  enum class Timing : std::uint8_t { pack_at_once, measure_at_once, measure_later };

  // In a key: (value ^ flip - lowest) >> unused_bits << shift.
  struct Column {
    Part part;
    Source source;
    Variable variable;
    std::uint64_t flip = 0;
    int width = 0;
    int shift = 0;
    int unused_bits = 0;
    std::uint64_t lowest = 0;
    std::uint64_t highest = 0;
    std::uint64_t ones = 0;   // bits that some value has
    std::uint64_t zeros = 0;  // bits that some value lacks
  };

  template <typename Use>
  void with_reader(const Column& column, Use use) const;
  void add_column(Part part, Source source, Variable variable, Direction direction);
  int width_of(Part part) const;
  bool fits() const;
  void evaluate_formula(std::span<const JobKey> block);
  void measure(std::span<const JobKey> block);
  void narrow_to_measure();
  void replace_by_rank(Part part, std::span<const JobKey> keys, std::span<JobKey> spare_room);
  void pack(std::span<const Column> columns, std::span<JobKey> keys) const;
  static void lay_out(std::span<Column> columns);

  const Rules* rules_ = nullptr;
  const QueuePlans* plans_ = nullptr;
  JobValues* values_ = nullptr;
  Timing timing_ = Timing::pack_at_once;
  std::vector<Column> columns_;  // the most significant first
  Buffer<double> formula_values_;
  std::array<Buffer<std::uint32_t>, 3> ranks_;  // by part, then by job
  std::uint32_t formula_failures_ = 0;
  JobIndex first_formula_failure_ = no_job;
};

}  // namespace runorder
