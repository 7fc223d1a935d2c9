// Independent random episodes.

#include "client/search/strategy.h"

namespace optgym::search {
namespace {

class Random final : public Strategy {
 public:
  explicit Random(const Context& context) : context_(context) {}

  std::optional<Candidate> Next() override { return context_.space.Random(context_.chance); }

 private:
  const Context context_;
};

}  // namespace

std::unique_ptr<Strategy> RandomStrategy(const Strategy::Context& context) {
  return std::make_unique<Random>(context);
}

}  // namespace optgym::search
