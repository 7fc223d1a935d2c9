#ifndef OPTGYM_CLIENT_SEARCH_EXPLORE_H_
#define OPTGYM_CLIENT_SEARCH_EXPLORE_H_

#include <functional>

#include "client/search/best_candidates.h"
#include "client/search/lanes.h"
#include "client/search/strategy.h"

namespace optgym::search {

inline constexpr int kTimeBetweenChecks = 20;  // As a multiple of the time that a check takes.

// What Explore works with. All that it refers to must outlive that call.
struct Exploration {
  Judge& judge;
  Strategy& strategy;
  BestCandidates& record;
  Budget budget;
  Clock::duration patience;  // For one candidate.
  bool checks;               // Whether the program can be run, to check its output.
  std::function<void(const BestCandidates&)> show;  // Called a few times a second.
};

// Tries the strategy's candidates on all the daemon's cores, and adds them to `exploration.record`.
Status Explore(const Exploration& exploration);

// Whether the program does under `moves` what it does unoptimised.
Result<bool> IsSound(Judge& judge, const Moves& moves);

}  // namespace optgym::search

#endif  // OPTGYM_CLIENT_SEARCH_EXPLORE_H_
