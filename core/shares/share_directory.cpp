#include "core/shares/share_directory.h"

#include <algorithm>

#include "core/model/limits.h"

namespace runorder {
namespace {

Name Job::*field_of(ShareBy share_by) {
  switch (share_by) {
    case ShareBy::user:
    case ShareBy::group_user:
      return &Job::user;
    case ShareBy::group:
      return &Job::group;
    case ShareBy::account:
    case ShareBy::account_or_group_user:
    case ShareBy::account_user:
      return &Job::account;
    case ShareBy::share:
      return &Job::share;
    case ShareBy::queue:
      break;
  }
  return nullptr;
}

bool owner_chooses(ShareBy share_by) {
  const auto field = field_of(share_by);
  return field == &Job::account || field == &Job::share;
}

bool is_open(const ShareAccess* access) {
  return access == nullptr ||
         (!access->is_closed && access->users.empty() && access->groups.empty());
}

std::uint64_t pair_of(Name first, Name second) { return std::uint64_t{first} << 32 | second; }

template <typename Map, typename Make>
typename Map::mapped_type& remembered(Map& map, typename Map::key_type key, Make make) {
  auto entry = map.find(key);
  if (entry == map.end()) {
    entry = map.emplace(key, make()).first;
  }
  return entry->second;
}

// A name that we compose is cut to the limit: one job's long names must not fail the whole cycle.
Name intern_composed(Names& names, std::string_view text) {
  return names.intern(text.substr(0, limits::name_bytes));
}

}  // namespace

ShareDirectory::ShareDirectory(ShareBy share_by, Names& names, Listing& listing)
    : share_by_(share_by),
      field_(field_of(share_by)),
      distrusted_flags_(owner_chooses(share_by) ? Job::unvouched : 0),
      names_(names),
      listing_(listing),
      default_name_(names.intern("default")) {}

ShareId ShareDirectory::look_up(const Job& job, Name field_value) {
  const std::uint64_t key =
      pair_of(field_value, job.user) * 2 + ((job.flags & distrusted_flags_) != 0 ? 1 : 0);
  const std::uint32_t place = answer_for_.find(key);
  if (place != IndexMap::absent && answers_[place].group == job.group) {
    return answers_[place].share;
  }
  const Answer answer{job.group, work_out(job, field_value)};
  if (place != IndexMap::absent) {
    answers_[place] = answer;
  } else if (!is_open_share(job, field_value)) {
    answers_.push_back(answer);
    answer_for_.insert(key, static_cast<std::uint32_t>(answers_.size() - 1));
  }
  return answer.share;
}

ShareId ShareDirectory::work_out(const Job& job, Name field_value) {
  const bool composed = share_by_ == ShareBy::group_user ||
                        (share_by_ == ShareBy::account_or_group_user && field_value == no_name);
  Name name = composed ? joined_name(job.group, job.user) : field_value;
  if (share_by_ == ShareBy::account_user) {
    name = joined_name(job.account, job.user);
  }
  name = name == no_name ? default_name_ : name;

  const ShareAccess* const access = known(name).access;
  const bool distrusted = !composed && (job.flags & distrusted_flags_) != 0;
  if (access == nullptr ? distrusted : !may_use(job, name, *access)) {
    return own_share(job);
  }
  const ShareId share = share_named(name);
  if (!composed && share_by_ != ShareBy::account_user && is_open(access)) {
    open_share_.resize(std::max<std::size_t>(open_share_.size(), field_value + 1), unresolved);
    open_share_[field_value] = share;
  }
  return share;
}

Name ShareDirectory::joined_name(Name first, Name user) {
  if (first == no_name && user == no_name) {
    return no_name;
  }
  return remembered(joined_names_, pair_of(first, user), [&] {
    return intern_composed(names_, names_.text(first) + ':' + names_.text(user));
  });
}

ShareDirectory::Known& ShareDirectory::known(Name name) {
  return remembered(known_, name, [&] { return Known{unresolved, listing_.access_to(name)}; });
}

ShareId ShareDirectory::share_named(Name name) {
  Known& entry = known(name);
  if (entry.share == unresolved) {
    entry.share = listing_.share_named(name);
  }
  return entry.share;
}

bool ShareDirectory::may_use(const Job& job, Name name, const ShareAccess& access) {
  const auto listed = [&](auto& answers, const std::vector<std::string>& list, Name who) {
    return remembered(answers, pair_of(name, who), [&] {
      return std::find(list.begin(), list.end(), names_.text(who)) != list.end();
    });
  };
  return is_open(&access) || listed(user_allowed_, access.users, job.user) ||
         listed(group_allowed_, access.groups, job.group);
}

// It bears the owner's name, unless that would lead into a share which is closed to them.
ShareId ShareDirectory::own_share(const Job& job) {
  const Name owner = job.user == no_name ? default_name_ : job.user;
  const ShareAccess* const access = known(owner).access;
  if (access == nullptr || may_use(job, owner, *access)) {
    return share_named(owner);
  }
  return share_named(remembered(private_names_, owner,
                                [&] { return intern_composed(names_, "~" + names_.text(owner)); }));
}

}  // namespace runorder
