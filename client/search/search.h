#ifndef OPTGYM_CLIENT_SEARCH_SEARCH_H_
#define OPTGYM_CLIENT_SEARCH_SEARCH_H_

#include <optional>
#include <string>

#include "client/search/explore.h"
#include "client/search/functions.h"
#include "client/search/programs.h"

namespace optgym::search {

// How one program is searched. It borrows `strategy` and `interrupted`.
struct Settings {
  const StrategyEntry& strategy;
  double seconds;
  uint64_t seed;
  std::vector<Candidate> learned;
  bool compare_functions;
  const std::atomic<bool>& interrupted;
  // Gets the seconds and candidates so far, and the best cost over the baseline's.
  std::function<void(double, int64_t, double)> show;
};

// What the search of one program found. It is a plain value.
struct Finding {
  // The baseline's cost over the best. Nothing where costs can be negative.
  std::optional<double> gain() const {
    if (best == baseline) return 1;
    return best > 0 && baseline > 0 ? std::optional(baseline / best) : std::nullopt;
  }

  Program program;
  double baseline = 0;
  double best = 0;
  bool improved = false;
  // Nothing if the baseline wins and no candidate equals it.
  std::optional<Candidate> actions;
  std::optional<std::string> pipeline;  // The same, for the stock tool.
  std::optional<Interval> timing;       // From runs after the search.
  bool checked = false;
  std::string unchecked_because;
  std::string warnings;             // For standard error.
  std::vector<Candidate> rejected;  // Those under which the program went wrong.
  int64_t candidates = 0;
  double seconds = 0;
  bool interrupted = false;
  std::vector<BestCandidates::Point> progress;
  std::vector<FunctionChange> functions;
};

// Searches one program for `settings.seconds`, once it has been compiled. The result is minimised,
// checked if the program can be run, and never worse than the baseline.
Result<Finding> Search(const Connection& connection, const Goal& goal, const Program& program,
                       const Settings& settings);

// The sequences in `path`, or with "" the shipped ones, that suit `goal`.
Result<std::vector<Candidate>> LoadLearned(const Goal& goal, const std::string& path);

}  // namespace optgym::search

#endif  // OPTGYM_CLIENT_SEARCH_SEARCH_H_
