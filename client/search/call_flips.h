#ifndef OPTGYM_CLIENT_SEARCH_CALL_FLIPS_H_
#define OPTGYM_CLIENT_SEARCH_CALL_FLIPS_H_

#include <set>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "client/search/choices.h"

namespace optgym::search {

// Chooses inlining decisions to reverse, many for each compilation. The decisions of one batch
// change different functions, so the cost of those functions says what each has gained. That is an
// estimate, which the caller confirms. For one thread at a time.
class CallFlips {
 public:
  // Reverses the decision on some calls of one function.
  struct Flip {
    void ApplyTo(Options& calls) const;

    int callee = 0;
    Options marks;             // Changes to Choices::calls.
    std::vector<int> changes;  // The functions that it is expected to change.
    double gain = 0;
  };

  // Reads the calls at the start of an episode.
  static Result<CallFlips> For(Judge& judge);

  // Flips that have not been tried, the more promising ones first. None if all have been.
  std::vector<Flip> NextBatch(const Weighed& now, Chance& chance);
  // Those of a batch that gained, with the greatest gain first.
  std::vector<Flip> Winners(std::vector<Flip> batch, const Parts& before, const Parts& after) const;
  // Call when the pipelines have changed, since a flip may now do something else.
  void ForgetTrials() { tried_.clear(); }

 private:
  struct Call {
    int caller;
    int callee;
    int64_t count;
    bool open;
  };
  struct Function {
    std::string name;
    int64_t instructions = 0;
    std::vector<Call> in;
    std::vector<Call> out;
  };
  struct Idea {
    double promise;
    int callee;
    int caller;  // Or -1 for all.
    bool inlined;
  };
  class Placement;

  std::vector<Idea> Ideas(const Weighed& now, Placement& placement, Chance& chance) const;
  Flip FlipOf(const Idea& idea, const Weighed& now, Placement& placement) const;

  std::vector<Function> functions_;
  absl::flat_hash_set<std::tuple<int, int, bool>> tried_;
};

}  // namespace optgym::search

#endif  // OPTGYM_CLIENT_SEARCH_CALL_FLIPS_H_
