#include "hooks/pbs/cycle/offers.h"

#include <algorithm>

namespace runorder::pbs {
namespace {

constexpr std::int64_t offers_for_refusal = 2;  // a single cycle may have been cut short
constexpr std::int64_t offer_lifetime_seconds = 1800;

std::int64_t queued_subjobs(const Job& job) { return job.array ? job.array->queued : 0; }

}  // namespace

Kinds review_offers(const Cluster& cluster, Offers& offers) {
  Offers open;
  Kinds refused;
  Kinds started;
  for (const Job& job : cluster.jobs) {
    const auto found = offers.find(job.id);
    if (found == offers.end()) continue;
    const Offer& offer = found->second;
    if (job.state != JobState::queued || queued_subjobs(job) != offer.queued_subjobs) {
      started.insert(job.kind);
    } else if (offer.time > cluster.now - offer_lifetime_seconds && offer.time <= cluster.now) {
      open.insert(*found);
      if (offer.count >= offers_for_refusal) refused.insert(job.kind);
    }
  }
  // A start shows that there may be room for more of that kind.
  for (const std::size_t kind : started) refused.erase(kind);
  offers = std::move(open);
  return refused;
}

void note_offer(const Job& job, std::int64_t now, Offers& offers) {
  Offer& offer = offers[job.id];
  offer = {std::min(offer.count, offers_for_refusal - 1) + 1, now, queued_subjobs(job)};
}

}  // namespace runorder::pbs
