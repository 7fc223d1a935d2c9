#ifndef OPTGYM_CLIENT_SEARCH_EXPLORE_H_
#define OPTGYM_CLIENT_SEARCH_EXPLORE_H_

#include <atomic>
#include <functional>

#include "client/search/best_candidates.h"
#include "client/search/strategy.h"

namespace optgym::search {

// How long to go on.
struct Budget {
  bool spent() const { return interrupted || Clock::now() >= end; }

  Clock::time_point end;
  const std::atomic<bool>& interrupted;
};

struct Exploration {
  Judge& judge;
  Strategy& strategy;
  BestCandidates& record;
  Budget budget;
  Clock::duration patience;  // For one candidate.
  bool checks;               // Whether the program can be run, to check its output.
  std::function<void(const BestCandidates&)> show;  // Called a few times a second.
};

// Tries the strategy's candidates on all the daemon's cores, and enters them in the record.
Status Explore(const Exploration& exploration);

// Whether the program does under `candidate` what it does unoptimised.
Result<bool> IsSound(Judge& judge, const Candidate& candidate);

}  // namespace optgym::search

#endif  // OPTGYM_CLIENT_SEARCH_EXPLORE_H_
