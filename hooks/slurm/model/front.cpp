#include "hooks/slurm/model/front.h"

#include <algorithm>

namespace runorder::slurm {

void Front::draw(const JobTable& table, std::span<const RowVerdict> verdicts) {
  constexpr std::uint32_t head_length = 64;
  lines_.assign(table.image().pools.size(), {});
  for (std::uint32_t row = 0; row < verdicts.size(); ++row) {
    const RowVerdict& verdict = verdicts[row];
    if (verdict.place == RowVerdict::no_place || table.obstacle(row) != Obstacle::none) continue;
    Lines& lines = lines_[table.pool_of(row)];
    if (verdict.place == head_length) lines.past_the_head = verdict.priority;
    if (verdict.is_far_back()) {
      lines.far_back = std::max(lines.far_back, verdict.priority);
    }
  }
}

}  // namespace runorder::slurm
