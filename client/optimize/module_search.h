#ifndef OPTGYM_CLIENT_OPTIMIZE_MODULE_SEARCH_H_
#define OPTGYM_CLIENT_OPTIMIZE_MODULE_SEARCH_H_

#include <memory>

#include "client/search/joint.h"
#include "client/search/search.h"

namespace optgym::optimize {

// The joint search of one module, from the best of a few first pipelines. It borrows the judge,
// `goal`, which must be the judge's, and `shared`. For one thread.
class ModuleSearch {
 public:
  // `link` and `dropped` are as in JointSearch::Setup. `saved` may be empty.
  struct Setup {
    search::Judge& judge;
    search::Goal& goal;
    std::vector<search::Candidate> starts;
    Sequences::Entry saved;
    uint64_t seed;
    const search::FunctionSet& shared;
    std::function<Result<double>(const Moves&)> link;
    search::FunctionSet dropped;
  };
  static Result<std::unique_ptr<ModuleSearch>> Begin(Setup setup);

  search::JointSearch& joint() { return *joint_; }
  Sequences::Entry Best() const;
  // Adds to the report's candidates and sources.
  void AddEffortTo(int64_t& candidates, std::vector<search::GainSource>& sources) const;

 private:
  const search::Goal* goal_ = nullptr;
  Digests digests_;  // At the start.
  std::unique_ptr<search::Space> space_;
  std::unique_ptr<search::JointSearch> joint_;
};

}  // namespace optgym::optimize

#endif  // OPTGYM_CLIENT_OPTIMIZE_MODULE_SEARCH_H_
