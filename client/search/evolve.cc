// The default strategy. It tries the learned sequences and some plausible ones, and then children
// of the best candidates so far.

#include "client/search/strategy.h"

namespace optgym::search {
namespace {

class Evolve final : public Strategy {
 public:
  explicit Evolve(const Context& context) : context_(context), learned_(context.space.Learned()) {}

  std::optional<Candidate> Next() override {
    // In turn with children, so that a large program gets some of both.
    if (next_ < learned_.size() && (next_ < kFirst || context_.chance.Percent(30)))
      return learned_[next_++];
    // A fresh candidate is tried often while there is little to go on, and then seldom.
    if (context_.chance.Percent(context_.best.size() < kFew ? 70 : 3))
      return context_.space.Plausible(context_.chance);
    const Candidate& parent = Pick(60);
    return context_.space.Child(parent, Pick(10), context_.chance);
  }

 private:
  static constexpr size_t kFirst = 12;
  static constexpr size_t kFew = 24;

  // Goes down the ranks, and stops at each with this chance.
  const Candidate& Pick(size_t percent) {
    size_t rank = 0;
    while (!context_.chance.Percent(percent)) ++rank;
    return context_.best[rank % context_.best.size()].candidate;
  }

  const Context context_;
  const std::vector<Candidate> learned_;
  size_t next_ = 0;
};

}  // namespace

std::unique_ptr<Strategy> EvolveStrategy(const Strategy::Context& context) {
  return std::make_unique<Evolve>(context);
}

}  // namespace optgym::search
