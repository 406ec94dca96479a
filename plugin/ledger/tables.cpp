#include "plugin/ledger/tables.h"

#include <algorithm>
#include <bit>
#include <boost/endian/conversion.hpp>
#include <functional>
#include <type_traits>

#include "plugin/ledger/state_error.h"

namespace runorder {
namespace {

// The schema sets both of these.
constexpr std::int64_t application_id = 0x52554e4f;  // "RUNO"
constexpr std::int64_t format_version = 1;

constexpr const char* schema = R"(
PRAGMA application_id = 0x52554e4f;
PRAGMA user_version = 1;
CREATE TABLE ledger (checksum INTEGER NOT NULL);
INSERT INTO ledger VALUES (0);
CREATE TABLE policies (
  policy TEXT, is_tree INTEGER, charged_until INTEGER, behind_since INTEGER NOT NULL,
  cycles_behind INTEGER NOT NULL, last_decay INTEGER,
  PRIMARY KEY (policy, is_tree)) WITHOUT ROWID;
CREATE TABLE shares (
  policy TEXT, is_tree INTEGER, share TEXT, total REAL NOT NULL, decayed REAL NOT NULL,
  group_offset REAL, slices BLOB NOT NULL,
  PRIMARY KEY (policy, is_tree, share));
CREATE TABLE edits (
  policy TEXT, is_tree INTEGER, share TEXT, count INTEGER NOT NULL,
  PRIMARY KEY (policy, is_tree, share)) WITHOUT ROWID;
CREATE TABLE turns (
  queue TEXT PRIMARY KEY, turn INTEGER NOT NULL, last_start INTEGER NOT NULL,
  starts_in_that_second INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE rejections (
  job_id INTEGER PRIMARY KEY, count INTEGER NOT NULL, last_rejected INTEGER NOT NULL);
)";

// A slice is stored as its four members, of eight bytes each, little-endian.
constexpr std::size_t word_bytes = 8;
constexpr std::size_t slice_bytes = 4 * word_bytes;

std::string encode(const std::vector<UsageSlice>& slices) {
  std::string bytes(slices.size() * slice_bytes, '\0');
  auto* next = reinterpret_cast<unsigned char*>(bytes.data());
  for (const UsageSlice& slice : slices) {
    for (const std::int64_t word :
         {slice.from, slice.until, std::bit_cast<std::int64_t>(slice.amount),
          std::bit_cast<std::int64_t>(slice.mean_offset_seconds)}) {
      boost::endian::store_little_s64(next, word);
      next += word_bytes;
    }
  }
  return bytes;
}

std::vector<UsageSlice> decode(std::string_view bytes) {
  std::vector<UsageSlice> slices(bytes.size() / slice_bytes);
  const auto* next = reinterpret_cast<const unsigned char*>(bytes.data());
  const auto word = [&next](std::size_t index) {
    return boost::endian::load_little_s64(next + index * word_bytes);
  };
  for (UsageSlice& slice : slices) {
    slice = {word(0), word(1), std::bit_cast<double>(word(2)), std::bit_cast<double>(word(3))};
    next += slice_bytes;
  }
  return slices;
}

std::int64_t stored(PolicyKind kind) { return static_cast<std::int64_t>(kind); }
std::int64_t stored(std::uint64_t number) { return static_cast<std::int64_t>(number); }
PolicyKind kind_of(std::int64_t number) { return static_cast<PolicyKind>(number); }

void read_policies(Database& database, SavedState& state) {
  Statement row(database, "SELECT * FROM policies ORDER BY policy, is_tree");
  while (row.next_row()) {
    state.policies.push_back(
        {std::string(row.bytes(0)),
         kind_of(row.integer(1)),
         {row.optional_integer(2), row.integer(3), static_cast<std::uint32_t>(row.integer(4))},
         row.optional_integer(5),
         {}});
  }
}

void read_shares(Database& database, SavedState& state) {
  Statement row(database, "SELECT * FROM shares ORDER BY policy, is_tree, share");
  auto policy = state.policies.begin();
  while (row.next_row()) {
    policy = std::find_if(policy, state.policies.end(), [&row](const PolicyUsage& each) {
      return each.policy == row.bytes(0) && each.kind == kind_of(row.integer(1));
    });
    if (policy == state.policies.end()) {
      report_damage("a share has no policy");
    }
    policy->shares.push_back({std::string(row.bytes(2)), row.real(3), row.real(4),
                              row.optional_real(5), decode(row.bytes(6))});
  }
}

void read_turns_and_rejections(Database& database, SavedState& state) {
  for (Statement row(database, "SELECT * FROM turns"); row.next_row();) {
    state.turns.push_back({std::string(row.bytes(0)), static_cast<std::uint64_t>(row.integer(1)),
                           row.integer(2), static_cast<std::uint32_t>(row.integer(3))});
  }
  for (Statement row(database, "SELECT * FROM rejections"); row.next_row();) {
    state.rejections.push_back({static_cast<std::uint64_t>(row.integer(0)),
                                static_cast<std::uint32_t>(row.integer(1)), row.integer(2)});
  }
}

// Calls `write` for each record that is new or changed, and `erase` for each key that is gone.
template <typename Record, typename Key, typename Write, typename Erase>
void for_each_change(const std::vector<Record>& before, const std::vector<Record>& after,
                     Key Record::*key, Write write, Erase erase) {
  // Records mostly keep their place from one save to the next, and then need no index.
  std::size_t in_place = 0;
  for (; in_place < std::min(before.size(), after.size()); ++in_place) {
    if (before[in_place].*key != after[in_place].*key) {
      break;
    }
    if (before[in_place] != after[in_place]) {
      write(after[in_place]);
    }
  }
  using KeyView = std::conditional_t<std::is_same_v<Key, std::string>, std::string_view, Key>;
  std::unordered_map<KeyView, const Record*> unmatched(before.size() - in_place);
  for (std::size_t index = in_place; index < before.size(); ++index) {
    unmatched.emplace(before[index].*key, &before[index]);
  }
  for (std::size_t index = in_place; index < after.size(); ++index) {
    const auto match = unmatched.extract(after[index].*key);
    if (match.empty() || *match.mapped() != after[index]) {
      write(after[index]);
    }
  }
  for (const auto& entry : unmatched) {
    erase(entry.second->*key);
  }
}

void update_policies(Database& database, const SavedState& before, const SavedState& after) {
  Statement write_policy(database, "REPLACE INTO policies VALUES (?, ?, ?, ?, ?, ?)");
  Statement write_share(database, "REPLACE INTO shares VALUES (?, ?, ?, ?, ?, ?, ?)");
  Statement erase_share(database,
                        "DELETE FROM shares WHERE policy = ? AND is_tree = ? AND share = ?");
  const std::vector<ShareUsage> no_shares;
  for (const PolicyUsage& policy : after.policies) {
    const PolicyUsage* old = find_policy(before, policy.policy, policy.kind);
    const std::int64_t is_tree = stored(policy.kind);
    if (old == nullptr || old->mark != policy.mark || old->last_decay != policy.last_decay) {
      write_policy.run(policy.policy, is_tree, policy.mark.charged_until, policy.mark.behind_since,
                       stored(policy.mark.cycles_behind), policy.last_decay);
    }
    for_each_change(
        old == nullptr ? no_shares : old->shares, policy.shares, &ShareUsage::share,
        [&](const ShareUsage& share) {
          write_share.run(policy.policy, is_tree, share.share, share.total, share.decayed,
                          share.group_offset, Blob{encode(share.slices)});
        },
        [&](const std::string& share) { erase_share.run(policy.policy, is_tree, share); });
  }
  for (const PolicyUsage& policy : before.policies) {
    if (find_policy(after, policy.policy, policy.kind) == nullptr) {
      for (const char* sql : {"DELETE FROM policies WHERE policy = ? AND is_tree = ?",
                              "DELETE FROM shares WHERE policy = ? AND is_tree = ?"}) {
        Statement(database, sql).run(policy.policy, stored(policy.kind));
      }
    }
  }
}

void update_turns(Database& database, const SavedState& before, const SavedState& after) {
  Statement write(database, "REPLACE INTO turns VALUES (?, ?, ?, ?)");
  Statement erase(database, "DELETE FROM turns WHERE queue = ?");
  for_each_change(
      before.turns, after.turns, &QueueTurn::queue,
      [&](const QueueTurn& turn) {
        write.run(turn.queue, stored(turn.turn), turn.last_start,
                  stored(turn.starts_in_that_second));
      },
      [&](const std::string& queue) { erase.run(queue); });
}

void update_rejections(Database& database, const SavedState& before, const SavedState& after) {
  Statement write(database, "REPLACE INTO rejections VALUES (?, ?, ?)");
  Statement erase(database, "DELETE FROM rejections WHERE job_id = ?");
  for_each_change(
      before.rejections, after.rejections, &Rejections::job_id,
      [&](const Rejections& job) {
        write.run(stored(job.job_id), stored(job.count), job.last_rejected);
      },
      [&](std::uint64_t job_id) { erase.run(stored(job_id)); });
}

// Counts are never removed.
void update_edits(Database& database, const EditCounts& before, const EditCounts& after) {
  Statement write(database, "REPLACE INTO edits VALUES (?, ?, ?, ?)");
  auto old = before.begin();
  for (const auto& [key, count] : after) {
    const bool is_known = old != before.end() && old->first == key;
    if (!is_known || old->second != count) {
      write.run(key.policy, stored(key.kind), key.share, count);
    }
    std::advance(old, is_known ? 1 : 0);
  }
}

}  // namespace

void create_tables(Database& database) { database.execute(schema); }

void check_format(Database& database) {
  const std::int64_t version = database.query_integer("PRAGMA user_version");
  if (database.query_integer("PRAGMA application_id") != application_id || version < 1) {
    report_damage("it lacks a ledger's header");
  }
  if (version > format_version) {
    throw StateError("it has the newer format " + std::to_string(version) +
                     ", but this release reads up to format " + std::to_string(format_version) +
                     "; it was left as it is; upgrade runorder, or name another file");
  }
}

std::int64_t stored_checksum(Database& database) {
  return database.query_integer("SELECT checksum FROM ledger");
}

Contents read_tables(Database& database) {
  if (database.query_text("PRAGMA quick_check(1)") != "ok") {
    report_damage("its pages do not fit together");
  }
  Contents contents;
  read_policies(database, contents.state);
  read_shares(database, contents.state);
  read_turns_and_rejections(database, contents.state);
  for (Statement row(database, "SELECT * FROM edits"); row.next_row();) {
    contents.edits.emplace_hint(
        contents.edits.end(),
        ShareKey{std::string(row.bytes(0)), kind_of(row.integer(1)), std::string(row.bytes(2))},
        row.integer(3));
  }
  if (checksum_of(contents) != stored_checksum(database)) {
    report_damage("its values do not match its checksum");
  }
  return contents;
}

std::int64_t update_tables(Database& database, const Contents& before, const Contents& after) {
  update_policies(database, before.state, after.state);
  update_turns(database, before.state, after.state);
  update_rejections(database, before.state, after.state);
  update_edits(database, before.edits, after.edits);
  const std::int64_t checksum = checksum_of(after);
  Statement(database, "UPDATE ledger SET checksum = ?1 WHERE checksum != ?1").run(checksum);
  return checksum;
}

}  // namespace runorder
