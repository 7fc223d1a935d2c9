#ifndef OPTGYM_CLIENT_SEARCH_BEST_CANDIDATES_H_
#define OPTGYM_CLIENT_SEARCH_BEST_CANDIDATES_H_

#include <vector>

#include "client/search/candidate.h"

namespace optgym::search {

// Keeps copies of the best candidates of one search, and the times at which the best cost fell. For
// one thread at a time.
class BestCandidates {
 public:
  struct Point {
    double seconds;
    int64_t candidates;
    double cost;
  };

  // `first` is known to be sound.
  explicit BestCandidates(const Scored& first);

  // The cheapest comes first. No two have the same cost, which keeps them varied.
  const std::vector<Scored>& best() const { return best_; }
  const std::vector<Point>& progress() const { return progress_; }
  int64_t candidates() const { return candidates_; }

  void Add(const Scored& scored);

  // The best that has passed a check of the program's output.
  const Scored& sound() const { return sound_; }
  void Accept(const Scored& scored);

  // Also forgets all that beat the sound one, since they are likely to be its kin.
  void Reject(const Scored& scored);
  const std::vector<Candidate>& rejected() const { return rejected_; }

 private:
  const Clock::time_point began_ = Clock::now();
  std::vector<Scored> best_;
  std::vector<Point> progress_;
  Scored sound_;
  int64_t candidates_ = 0;
  std::vector<Candidate> rejected_;
};

}  // namespace optgym::search

#endif  // OPTGYM_CLIENT_SEARCH_BEST_CANDIDATES_H_
