// Greedy, but with a random choice one time in ten, and wherever none gains.

#include "client/search/greedy.h"

namespace optgym::search {
namespace {

constexpr size_t kEpsilonPercent = 10;

class EpsilonGreedy final : public Greedy {
 public:
  using Greedy::Greedy;

 private:
  std::optional<Scored> Choose(const Scored& here, const std::vector<Scored>& round) override {
    std::optional<Scored> best = Greedy::Choose(here, round);
    if (best && !context_.chance.Percent(kEpsilonPercent)) return best;
    std::vector<Scored> moves = round;
    std::erase_if(moves, [&](const Scored& each) {
      return std::isinf(each.cost) || each.candidate == here.candidate;
    });
    return moves.empty() ? best : context_.chance.From(moves);
  }
};

}  // namespace

std::unique_ptr<Strategy> EpsilonGreedyStrategy(const Strategy::Context& context) {
  return std::make_unique<EpsilonGreedy>(context);
}

}  // namespace optgym::search
