#ifndef OPTGYM_CLIENT_OPTIMIZE_AIM_H_
#define OPTGYM_CLIENT_OPTIMIZE_AIM_H_

#include <functional>
#include <memory>
#include <set>

#include "client/connection/daemon_group.h"
#include "client/optimize/hazards.h"
#include "client/search/lanes.h"

namespace optgym::optimize {

// What the parts of one `optgym optimize` share. All that it refers to outlives them.
struct Workbench {
  // The binary of `policy`, or nothing if that does not build, or loses a symbol that it must keep.
  Result<std::optional<fs::path>> Build(const Sequences& policy) const;
  // `blank` with those of `choices` that are not banned. It spares each file that loses a symbol
  // under link-time optimisation, in `blank` too. Nothing if that does not build.
  Result<std::optional<Sequences>> WithChoices(std::set<std::string> choices);

  const Request& request;
  Project& project;
  Replay& replay;
  const Hazards& hazards;
  DaemonGroup& daemons;
  const search::Goal& goal;
  const std::atomic<bool>& interrupted;
  Report& report;
  fs::path folder;  // For scratch files.
  Sequences blank;  // It changes nothing, but knows which files are to be spared.
  std::set<std::string> banned;
  // Keeps a search's best so far, for a run that goes on after this one is killed.
  std::function<Status(const Sequences&)> checkpoint;
};

// Makes the binary small, or quick. It borrows a Workbench. For one thread.
class Aim {
 public:
  virtual ~Aim() = default;

  struct Stock {
    Sequences best;
    Sequences base;  // The one that search should build on.
  };
  virtual Result<Stock> TryStock() = 0;

  // Adds optgym's own choices to `base`. It may go on from `saved`.
  virtual Result<Sequences> Search(const Sequences& base, const Sequences& saved,
                                   const search::Budget& budget) = 0;

  // Which of `policies` is best. A later one must beat those before it.
  virtual Result<size_t> Best(const std::vector<Sequences>& policies) = 0;

  // Adds what only it knows to the report.
  virtual Status Conclude(const Sequences& stock, const Sequences& chosen) = 0;
};

std::unique_ptr<Aim> SizeAim(Workbench& bench);
std::unique_ptr<Aim> SpeedAim(Workbench& bench);

}  // namespace optgym::optimize

#endif  // OPTGYM_CLIENT_OPTIMIZE_AIM_H_
