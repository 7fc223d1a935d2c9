#ifndef OPTGYM_CLIENT_SEARCH_GREEDY_H_
#define OPTGYM_CLIENT_SEARCH_GREEDY_H_

#include "client/search/strategy.h"

namespace optgym::search {

// The strategy that tries every next choice, and goes on from the best, until none gains. It
// borrows all that is in its context. For one thread at a time.
class Greedy : public Strategy {
 public:
  explicit Greedy(const Context& context) : context_(context) {}

  std::optional<Candidate> Next() final;
  void Learn(const Scored& scored) final;
  bool skips_repeats() const final { return false; }

 protected:
  // The extension to go on from. Nothing ends the search.
  virtual std::optional<Scored> Choose(const Scored& here, const std::vector<Scored>& round);

  const Context context_;

 private:
  Scored here_;
  std::vector<Candidate> untried_;
  std::vector<Scored> round_;
  size_t outstanding_ = 0;
  bool ended_ = false;
};

}  // namespace optgym::search

#endif  // OPTGYM_CLIENT_SEARCH_GREEDY_H_
