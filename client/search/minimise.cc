#include "client/search/minimise.h"

#include <future>

namespace optgym::search {
namespace {

// Goes from the end, where the cache knows most, and tries a cut on each core.
Status Sweep(Judge& judge, const Space& space, size_t count, Scored& best, const Budget& budget) {
  for (size_t end = best.candidate.size(); end >= count && !budget.spent();) {
    std::vector<std::pair<size_t, std::future<Result<Scored>>>> cuts;
    for (; end >= count && std::ssize(cuts) < judge.goal().cores; end -= count) {
      Candidate shorter = space.Without(best.candidate, end - count, count);
      if (shorter == best.candidate) continue;
      cuts.emplace_back(end - count, std::async(std::launch::async, &Judge::Score, &judge,
                                                std::move(shorter), budget.end));
    }
    for (auto& [first, cut] : cuts) {
      OPTGYM_ASSIGN(Scored scored, cut.get());
      if (scored.cost > best.cost) continue;
      best = std::move(scored);
      end = std::min(first, best.candidate.size());
      break;
    }
  }
  return {};
}

}  // namespace

Result<Scored> Minimise(Judge& judge, const Space& space, Scored best, const Budget& budget) {
  for (size_t count = best.candidate.size() / 8; count > 1; count /= 4) {
    OPTGYM_TRY(Sweep(judge, space, count, best, budget));
  }
  for (Candidate before; best.candidate != before && !budget.spent();) {
    before = best.candidate;
    OPTGYM_TRY(Sweep(judge, space, 1, best, budget));
  }
  return best;
}

}  // namespace optgym::search
