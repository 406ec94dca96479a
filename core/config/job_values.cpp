#include "core/config/job_values.h"

#include <algorithm>

namespace runorder {

void JobValues::bind(const CycleInput& input, std::span<const Name> site_resources,
                     ShareFigures* shares) {
  input_ = &input;
  shares_ = shares;
  column_of_resource_.clear();
  const auto passed = input.resource_names;
  for (const Name resource : site_resources) {
    const auto column = std::find(passed.begin(), passed.end(), resource);
    column_of_resource_.push_back(
        column == passed.end() ? not_passed : static_cast<std::uint32_t>(column - passed.begin()));
  }
}

double JobValues::value(Variable variable, JobIndex job) const {
  double result = 0;
  with_reader(variable, [&](auto read, int) { result = static_cast<double>(read(job)); });
  return result;
}

void JobValues::gather(const Expression& expression, std::span<const JobIndex> jobs) {
  const std::size_t count = expression.inputs.size();
  if (columns_.size() < count) {
    cells_.resize(count * Formula::max_rows);
    columns_.resize(count);
  }
  for (std::size_t input = 0; input < count; ++input) {
    double* const column = &cells_[input * Formula::max_rows];
    columns_[input] = column;
    with_reader(expression.inputs[input], [&](auto read, int) {
      std::transform(jobs.begin(), jobs.end(), column,
                     [&](JobIndex job) { return static_cast<double>(read(job)); });
    });
    if (needs_share_tree(expression.inputs[input].field)) {
      // OpenPBS hands these to a formula as text with six decimals.
      std::for_each(column, column + jobs.size(),
                    [](double& cell) { cell = std::rint(cell * 1e6) / 1e6; });
    }
  }
}

void JobValues::evaluate(const Expression& expression, std::span<const JobIndex> jobs,
                         std::span<double> results) {
  gather(expression, jobs);
  expression.formula.evaluate({columns_.data(), expression.inputs.size()}, results, scratch_);
}

void JobValues::evaluate_after(const Expression& expression, std::span<const JobIndex> jobs,
                               std::span<const Seconds> elapsed, std::span<double> results) {
  gather(expression, jobs);
  for (std::size_t input = 0; input < expression.inputs.size(); ++input) {
    const Field field = expression.inputs[input].field;
    if (field != Field::walltime && field != Field::cput) {
      continue;
    }
    for (std::size_t row = 0; row < jobs.size(); ++row) {
      const double cpus = field == Field::cput ? input_->jobs[jobs[row]].ncpus : 1;
      cells_[input * Formula::max_rows + row] = cpus * static_cast<double>(elapsed[row]);
    }
  }
  expression.formula.evaluate({columns_.data(), expression.inputs.size()}, results, scratch_);
}

}  // namespace runorder
