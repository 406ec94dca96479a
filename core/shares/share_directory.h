#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/config/policy_config.h"
#include "core/containers/index_map.h"
#include "core/model/cycle_input.h"

namespace runorder {

using ShareId = std::uint32_t;

// Says which share of a policy a job belongs to. Text is looked at once per name, not per job.
class ShareDirectory {
 public:
  // What a policy knows about a name.
  class Listing {
   public:
    // Null unless the configuration lists the name or its prefix.
    virtual const ShareAccess* access_to(Name name) const = 0;
    // The share with that name, made if need be.
    virtual ShareId share_named(Name name) = 0;

   protected:
    ~Listing() = default;
  };

  ShareDirectory(ShareBy share_by, Names& names, Listing& listing);

  ShareId share_of(const Job& job, Name queue) {
    const Name name = field_ != nullptr ? job.*field_ : queue;
    return is_open_share(job, name) ? open_share_[name] : look_up(job, name);
  }

 private:
  static constexpr ShareId unresolved = UINT32_MAX;

  struct Known {
    ShareId share = unresolved;
    const ShareAccess* access = nullptr;
  };

  struct Answer {
    Name group;
    ShareId share;
  };

  bool is_open_share(const Job& job, Name field_value) const {
    return field_value < open_share_.size() && (job.flags & distrusted_flags_) == 0 &&
           open_share_[field_value] != unresolved;
  }
  ShareId look_up(const Job& job, Name field_value);
  ShareId work_out(const Job& job, Name field_value);
  Name joined_name(Name first, Name user);
  Known& known(Name name);
  ShareId share_named(Name name);
  bool may_use(const Job& job, Name name, const ShareAccess& access);
  ShareId own_share(const Job& job);

  ShareBy share_by_;
  Name Job::*field_;  // null: the queue's name
  std::uint32_t distrusted_flags_;
  Names& names_;
  Listing& listing_;
  Name default_name_;
  std::vector<ShareId> open_share_;  // by the field's value, where nothing else of the job matters
  IndexMap answer_for_;          // otherwise, by that value, the user and whether it is vouched for
  std::vector<Answer> answers_;  // for the group that they last came with
  std::unordered_map<Name, Known> known_;
  std::unordered_map<std::uint64_t, Name> joined_names_;
  std::unordered_map<std::uint64_t, bool> user_allowed_;   // by share name and user
  std::unordered_map<std::uint64_t, bool> group_allowed_;  // by share name and group
  std::unordered_map<Name, Name> private_names_;
};

}  // namespace runorder
