#include "core/order/keys/key_packer.h"

#include <bit>

#include "core/order/keys/key_sort.h"

namespace runorder {
namespace {

constexpr int room_bits = key_bits - row_bits;

// Unsigned numbers that sort as the values do.
std::uint64_t ordinal(std::int32_t value) { return static_cast<std::uint32_t>(value) ^ (1U << 31); }
std::uint64_t ordinal(std::int64_t never_negative) {
  return static_cast<std::uint64_t>(never_negative);
}
std::uint64_t ordinal(double value) {
  constexpr std::uint64_t middle = std::uint64_t{1} << (word_bits - 1);
  const auto magnitude = std::bit_cast<std::uint64_t>(std::abs(value));
  return value < 0 ? middle - magnitude : middle + magnitude;
}

template <typename Key, typename Use>
void in_blocks(std::span<Key> keys, Use use) {
  for (std::size_t first = 0; first < keys.size(); first += KeyPacker::block_size) {
    use(keys.subspan(first, std::min(KeyPacker::block_size, keys.size() - first)));
  }
}

}  // namespace

template <typename Use>
void KeyPacker::with_reader(const Column& column, Use use) const {
  const Table<Job> jobs = values_->input().jobs;
  switch (column.source) {
    case Source::express:
      return use(
          [jobs, queues = plans_->queues.data()](JobIndex job) -> std::uint64_t {
            return queues[jobs[job].queue].express_rank;
          },
          std::bit_width(plans_->last_express_rank));
    case Source::formula:
      return use([values = formula_values_.data()](JobIndex job) { return ordinal(values[job]); },
                 word_bits);
    case Source::variable:
      return values_->with_reader(column.variable, [&](auto read, int bits) {
        use([read](JobIndex job) { return ordinal(read(job)); }, bits);
      });
    case Source::arrival:
      return use([jobs](JobIndex job) { return arrival(jobs[job].submit_time, jobs[job]); },
                 arrival_bits);
    case Source::rank:
      return use([ranks = ranks_[static_cast<std::size_t>(column.part)].data()](
                     JobIndex job) -> std::uint64_t { return ranks[job]; },
                 row_bits);
  }
}

void KeyPacker::add_column(Part part, Source source, Variable variable, Direction direction) {
  Column& column = columns_.emplace_back(Column{part, source, variable});
  with_reader(column, [&](auto, auto bits) { column.width = static_cast<int>(bits); });
  column.flip = direction == Direction::high ? UINT64_MAX >> (word_bits - column.width) : 0;
}

void KeyPacker::begin(const Rules& rules, const QueuePlans& plans, JobValues& values) {
  rules_ = &rules;
  plans_ = &plans;
  values_ = &values;
  formula_failures_ = 0;
  first_formula_failure_ = no_job;
  columns_.clear();
  if (plans.last_express_rank > 0) {
    add_column(Part::lead, Source::express, {}, Direction::low);
  }
  if (rules.formula) {
    formula_values_.make_room(values.input().jobs.size());
    add_column(Part::lead, Source::formula, {}, Direction::high);
  }
  for (const SortKey& key : rules.sort_keys) {
    add_column(Part::sort_keys, Source::variable, key.variable, key.direction);
  }
  add_column(Part::arrival, Source::arrival, {}, Direction::low);

  if (fits()) {
    timing_ = Timing::pack_at_once;
    lay_out(columns_);
    return;
  }
  timing_ = reads_share_tree(rules) ? Timing::measure_later : Timing::measure_at_once;
  for (Column& column : columns_) {
    column.lowest = UINT64_MAX;
  }
}

int KeyPacker::width_of(Part part) const {
  int width = 0;
  for (const Column& column : columns_) {
    width += column.part == part ? column.width : 0;
  }
  return width;
}

bool KeyPacker::fits() const {
  const int lead = width_of(Part::lead);
  return lead < word_bits &&
         lead + width_of(Part::sort_keys) + width_of(Part::arrival) <= room_bits;
}

void KeyPacker::lay_out(std::span<Column> columns) {
  int shift = row_bits;
  for (const Column& column : columns) {
    shift += column.width;
  }
  for (Column& column : columns) {
    column.shift = shift -= column.width;
  }
}

void KeyPacker::take(std::span<JobKey> block) {
  if (timing_ == Timing::pack_at_once) {
    pack(columns_, block);
  } else if (timing_ == Timing::measure_at_once) {
    measure(block);
  }
}

void KeyPacker::pack(std::span<const Column> columns, std::span<JobKey> keys) const {
  for (const Column& column : columns) {
    if (column.width == 0) {
      continue;
    }
    with_reader(column, [keys, column](auto read, auto) {
      const auto place_all = [&](auto placed) {
        for (JobKey& key : keys) {
          key |= placed(((read(row_of(key)) ^ column.flip) - column.lowest) >> column.unused_bits);
        }
      };
      // Either way is one instruction, where shifting 128 bits by a variable is half a dozen.
      const std::uint64_t factor = std::uint64_t{1} << column.shift % word_bits;
      if (column.shift < word_bits) {
        place_all([=](std::uint64_t value) { return JobKey{value} * factor; });
      } else {
        place_all([=](std::uint64_t value) { return JobKey{value * factor} << word_bits; });
      }
    });
  }
}

void KeyPacker::evaluate_formula(std::span<const JobKey> block) {
  std::array<JobIndex, block_size> jobs;
  std::array<double, block_size> results;
  std::transform(block.begin(), block.end(), jobs.begin(), row_of);
  values_->evaluate(*rules_->formula, {jobs.data(), block.size()}, {results.data(), block.size()});
  for (std::size_t row = 0; row < block.size(); ++row) {
    if (std::isnan(results[row])) [[unlikely]] {
      results[row] = 0;
      first_formula_failure_ = std::min(first_formula_failure_, jobs[row]);
      ++formula_failures_;
    }
    formula_values_[jobs[row]] = results[row];
  }
}

void KeyPacker::measure(std::span<const JobKey> block) {
  if (rules_->formula && !block.empty()) {
    evaluate_formula(block);
  }
  for (Column& column : columns_) {
    with_reader(column, [&](auto read, auto) {
      Column seen = column;
      for (const JobKey key : block) {
        const std::uint64_t value = read(row_of(key));
        seen.lowest = std::min(seen.lowest, value ^ seen.flip);
        seen.highest = std::max(seen.highest, value ^ seen.flip);
        seen.ones |= value;
        seen.zeros |= ~value;
      }
      column = seen;
    });
  }
}

// Low bits on which all values agree tell no two apart. Whole numbers stored as doubles have many.
void KeyPacker::narrow_to_measure() {
  for (Column& column : columns_) {
    const std::uint64_t varying = column.ones & column.zeros;
    column.unused_bits = varying == 0 ? 0 : std::countr_zero(varying);
    column.width = varying == 0 ? 0
                                : static_cast<int>(std::bit_width(
                                      (column.highest - column.lowest) >> column.unused_bits));
  }
}

// Ranks the jobs by as many of the part's first columns as a key holds, and puts that in their
// place.
void KeyPacker::replace_by_rank(Part part, std::span<const JobKey> keys,
                                std::span<JobKey> spare_room) {
  const auto first = std::ranges::find(columns_, part, &Column::part);
  auto last = first;
  for (int width = 0; last != columns_.end() && last->part == part; ++last) {
    if (width += last->width; width > room_bits) {
      break;
    }
  }
  const std::span<Column> columns(first, last);
  lay_out(columns);
  std::ranges::copy(keys, spare_room.begin());
  in_blocks(spare_room, [&](std::span<JobKey> block) { pack(columns, block); });
  sort_keys(spare_room);

  std::uint32_t* const ranks =
      ranks_[static_cast<std::size_t>(part)].make_room(values_->input().jobs.size());
  std::uint32_t rank = 0;
  JobKey previous = spare_room.front() >> row_bits;
  for (const JobKey key : spare_room) {
    rank += std::exchange(previous, key >> row_bits) != key >> row_bits ? 1 : 0;
    ranks[row_of(key)] = rank;
  }
  *first = {.part = part, .source = Source::rank, .width = static_cast<int>(std::bit_width(rank))};
  columns_.erase(first + 1, last);
}

KeyLayout KeyPacker::finish(std::span<JobKey> keys, std::span<JobKey> spare_room) {
  if (timing_ != Timing::pack_at_once) {
    if (timing_ == Timing::measure_later) {
      in_blocks(keys, [&](std::span<JobKey> block) { measure(block); });
    }
    narrow_to_measure();
    while (!fits()) {
      const Part widest = std::max({Part::lead, Part::sort_keys, Part::arrival},
                                   [&](Part a, Part b) { return width_of(a) < width_of(b); });
      replace_by_rank(widest, keys, spare_room);
    }
    lay_out(columns_);
    in_blocks(keys, [&](std::span<JobKey> block) { pack(columns_, block); });
  }
  const int sort_keys_shift = row_bits + width_of(Part::arrival);
  const int sort_keys_width = width_of(Part::sort_keys);
  return {.lead_shift = sort_keys_shift + sort_keys_width,

          .without_sort_keys = ~(((JobKey{1} << sort_keys_width) - 1) << sort_keys_shift)};
}

}  // namespace runorder
