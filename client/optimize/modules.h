#ifndef OPTGYM_CLIENT_OPTIMIZE_MODULES_H_
#define OPTGYM_CLIENT_OPTIMIZE_MODULES_H_

#include <string>

#include "client/optimize/aim.h"
#include "client/search/judge.h"

namespace optgym::optimize {

// Gives the daemons a file of bitcode, and gives its name as a benchmark.
Result<std::string> Upload(DaemonGroup& daemons, const fs::path& module,
                           const std::vector<std::string>& flags);

// The module that the linker makes of a program, as a benchmark. It borrows the workbench.
// Thread-safe.
class LinkedModule {
 public:
  // Null if `policy` gives no link that a policy can act on.
  static Result<std::unique_ptr<LinkedModule>> For(Workbench& bench, const Sequences& policy,
                                                   const search::Goal& goal);
  LinkedModule(Workbench& bench, LtoLink link, const search::Goal& goal,
               const std::string& benchmark)
      : bench_(bench),
        link_(std::move(link)),
        judge_(bench.daemons, goal, benchmark),
        benchmark_(benchmark) {}

  search::Judge& judge() { return judge_; }

  // Links what `moves` make of it into `output`, whose folder is then written to. False if they
  // fail, or the result does not link.
  Result<bool> Link(const Moves& moves, const fs::path& output,
                    const std::vector<std::string>& more = {});

  // Uploads it again with all the other files and flags of its link, so that its LinkedSize is the
  // binary's. Gives that benchmark, or the one without them if the daemon refuses.
  Result<std::string> Publish(const Moves& moves);

 private:
  Workbench& bench_;
  const LtoLink link_;
  search::Judge judge_;
  const std::string benchmark_;
};

}  // namespace optgym::optimize

#endif  // OPTGYM_CLIENT_OPTIMIZE_MODULES_H_
