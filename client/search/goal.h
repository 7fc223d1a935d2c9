#ifndef OPTGYM_CLIENT_SEARCH_GOAL_H_
#define OPTGYM_CLIENT_SEARCH_GOAL_H_

#include <string>

#include "client/connection/connection.h"

namespace optgym::search {

// What is searched for, in any program.
struct Goal {
  // Fills in the options that suit `reward`, unless `options` has them.
  static Result<Goal> For(const Connection& connection, const std::string& env,
                          const std::string& reward, Options options);

  bool Offers(const std::string& observation) const;
  bool has_pipelines() const {
    return env.actions_size() > 0 && !env.actions(0).pipeline().empty();
  }
  bool has_default() const {
    return env.actions_size() > 0 && env.actions().rbegin()->by_name_only();
  }
  std::string level() const { return options.contains("level") ? options.at("level") : ""; }

  bool experimental() const {
    return options.contains(kExperimentalOption) && options.at(kExperimentalOption) == "true";
  }
  bool for_size() const { return level() == "Oz" || level() == "Os"; }

  v1::Environment env;
  Options options;
  std::string reward;
  std::string cost;      // The observation to make small.
  std::string baseline;  // The one to beat. Empty where that is the cost of Space::Baseline.
  std::string rival;     // Whose cost that is, for people.
  bool timed = false;    // The cost is a measured ratio of run times, so the baseline's is 1.
  int64_t cores = 1;     // The daemon's.
};

}  // namespace optgym::search

#endif  // OPTGYM_CLIENT_SEARCH_GOAL_H_
