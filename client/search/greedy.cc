#include "client/search/greedy.h"

namespace optgym::search {

std::optional<Candidate> Greedy::Next() {
  if (untried_.empty() && outstanding_ == 0 && !ended_) {
    const std::optional<Scored> next = round_.empty() ? here_ : Choose(here_, round_);
    round_.clear();
    if (next) untried_ = context_.space.Extensions((here_ = *next).candidate);
    ended_ = untried_.empty();
  }
  if (untried_.empty()) return std::nullopt;
  ++outstanding_;
  Candidate candidate = std::move(untried_.back());
  untried_.pop_back();
  return candidate;
}

void Greedy::Learn(const Scored& scored) {
  --outstanding_;
  round_.push_back(scored);
}

std::optional<Scored> Greedy::Choose(const Scored& here, const std::vector<Scored>& round) {
  // Where choices have a default, keeping to it is an extension too, and the longest.
  const Scored& best = *std::ranges::min_element(round, {}, [](const Scored& each) {
    return std::pair(each.cost, -std::ssize(each.candidate));
  });
  const bool waits = best.cost == here.cost && !best.candidate.empty() &&
                     best.candidate.size() > here.candidate.size() &&
                     best.candidate.back() == "default";
  if (best.cost < here.cost || waits) return best;
  return std::nullopt;
}

std::unique_ptr<Strategy> GreedyStrategy(const Strategy::Context& context) {
  return std::make_unique<Greedy>(context);
}

}  // namespace optgym::search
