#ifndef OPTGYM_CLIENT_OPTIMIZE_REPORT_H_
#define OPTGYM_CLIENT_OPTIMIZE_REPORT_H_

#include <optional>
#include <string>
#include <vector>

#include "client/cc/sequences.h"
#include "client/search/search.h"

namespace optgym::optimize {

// A choice that the result does without, for one file or for all.
struct Dropped {
  std::string file;  // Empty for all.
  std::string choice;
  std::string because;
};

// What `optgym optimize` has found. docs/optimize.md lists the JSON's fields. It is a plain value.
struct Report {
  std::string AsText() const;
  std::string AsJsonLine() const;

  std::string binary;
  std::string benchmark;  // The module that was searched, if there was one for the whole link.
  Sequences policy;
  // In bytes: as the build makes it, with the best stock choices, and with the policy.
  int64_t baseline = 0;
  int64_t stock = 0;
  int64_t best = 0;
  std::set<std::string> stock_choices;
  // With --bench: the policy's time over the baseline's, and over that of the stock choices.
  std::optional<Interval> time;
  std::optional<Interval> own_time;
  std::vector<std::string> hot_functions;
  bool tested = false;
  std::vector<Dropped> dropped;
  std::vector<search::GainSource> sources;
  int64_t candidates = 0;
  double seconds = 0;
  bool interrupted = false;
  std::string command;
};

}  // namespace optgym::optimize

#endif  // OPTGYM_CLIENT_OPTIMIZE_REPORT_H_
