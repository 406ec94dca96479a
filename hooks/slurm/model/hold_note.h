#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace runorder::slurm {

// No priority keeps a job off idle CPUs, so a job is held back by a begin time a little way ahead,
// which lapses unless it is renewed. The first line of its SystemComment records that. Slurm saves
// both with the job, so any controller, and any client, can tell our begin time from the user's.
struct HoldNote {
  std::string_view why;
  std::int64_t lapses = 0;     // the begin time that we set
  std::int64_t own_begin = 0;  // the one that it replaced; 0 if there was none

  // False once the user or Slurm has set another begin time.
  bool holds(std::int64_t begin_time) const { return begin_time == lapses; }
};

// `why` points into the comment.
std::optional<HoldNote> read_hold_note(std::string_view comment);

// What others wrote in the comment.
std::string_view without_hold_note(std::string_view comment);

std::string with_hold_note(std::string_view comment, const HoldNote& note);

// Changes the lapse of the note that was read from this comment, if that takes no more room.
bool renew_in_place(char* comment, const HoldNote& note, std::int64_t lapses);

}  // namespace runorder::slurm
