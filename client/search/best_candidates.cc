#include "client/search/best_candidates.h"

#include <algorithm>

namespace optgym::search {
namespace {

constexpr size_t kKept = 32;

}  // namespace

BestCandidates::BestCandidates(const Scored& first) : sound_(first) { Add(first); }

void BestCandidates::Add(const Scored& scored) {
  ++candidates_;
  if (std::isinf(scored.cost)) return;
  const auto place = std::ranges::lower_bound(best_, scored.cost, {}, &Scored::cost);
  if (place != best_.end() && place->cost == scored.cost) {
    // Equals take each other's place, so that the search drifts across a plateau.
    if (scored.candidate.size() <= place->candidate.size()) *place = scored;
    return;
  }
  if (place == best_.begin()) progress_.push_back({SecondsSince(began_), candidates_, scored.cost});
  best_.insert(place, scored);
  if (best_.size() > kKept) best_.pop_back();
}

void BestCandidates::Accept(const Scored& scored) {
  if (scored.cost <= sound_.cost) sound_ = scored;
}

void BestCandidates::Reject(const Scored& scored) {
  rejected_.push_back(scored.candidate);
  std::erase_if(best_, [&](const Scored& each) {
    return each.cost <= sound_.cost || each.candidate == scored.candidate;
  });
  std::erase_if(progress_, [&](const Point& each) { return each.cost < sound_.cost; });
  best_.insert(best_.begin(), sound_);
}

}  // namespace optgym::search
