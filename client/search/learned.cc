// No search: only the sequences that were learned on other programs.

#include "client/search/strategy.h"

namespace optgym::search {
namespace {

constexpr size_t kMostTried = 19;  // The baseline is the twentieth.

class Learned final : public Strategy {
 public:
  explicit Learned(const Context& context) : sequences_(context.space.Learned()) {}

  std::optional<Candidate> Next() override {
    if (next_ == std::min(sequences_.size(), kMostTried)) return std::nullopt;
    return sequences_[next_++];
  }

 private:
  const std::vector<Candidate> sequences_;
  size_t next_ = 0;
};

}  // namespace

std::unique_ptr<Strategy> LearnedStrategy(const Strategy::Context& context) {
  return std::make_unique<Learned>(context);
}

}  // namespace optgym::search
