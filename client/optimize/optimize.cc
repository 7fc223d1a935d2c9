#include "client/optimize/optimize.h"

#include "absl/strings/str_format.h"
#include "client/cc/sizes.h"
#include "client/optimize/aim.h"
#include "client/optimize/binaries.h"
#include "client/optimize/narrowing.h"
#include "client/search/progress.h"
#include "client/search/real_build.h"
#include "service/base/files/paths.h"
#include "service/base/names.h"
#include "service/sandbox/spawn.h"

namespace optgym::optimize {
namespace {

constexpr int kMostRoundsOfStock = 3;

void Say(const std::string& what) { absl::FPrintF(stderr, "optgym: %s\n", what); }

// What --save holds already, or else `blank`.
Result<Sequences> OpenSaved(const Request& request, const Sequences& blank,
                            const Project& project) {
  const std::string& path = request.save;
  if (path.empty() || IsFolder(path))
    return BadFlag("--save: " + Quote(path) + " is no name for a file");
  OPTGYM_ASSIGN(const std::string text, IsFile(path) ? ReadFile(path) : std::string());
  if (text.empty()) return blank;
  Result<Sequences> saved = Sequences::Parse(text);
  if (!saved.ok() && saved.error().reason == "NEWER_FORMAT") return saved;
  if (!saved.ok() || saved->env != blank.env || saved->options != blank.options) {
    return BadFlag("--save: " + path + " is there already, and is no policy for " +
                   (request.bench.empty() ? "size" : "speed") +
                   "; remove it, or choose another name");
  }
  if (saved->build.Has("profile"))
    OPTGYM_TRY(CopyFile(RealPath(path).parent_path() / saved->build.profile,
                        project.profiles() / saved->build.profile));
  saved->reward = blank.reward;
  saved->compiler_version = blank.compiler_version;
  return saved;
}

// The first build, with a check that --save names a file that can be written and that lasts. No
// such file is left that was not there before.
Status Learn(const Request& request, Project& project, const Sequences& blank,
             const Sequences& saved) {
  const fs::path path = RealPath(request.save);
  const bool was_there = IsFile(path);
  if (!was_there) OPTGYM_TRY(blank.Save(path));
  Say(request.test.empty() ? "building the project as it is"
                           : "building and testing the project as it is");
  Status learned = project.Learn(blank);
  const bool lasted = IsFile(path);
  std::error_code ignored;
  if (!was_there) fs::remove(path, ignored);
  if (lasted) return learned;
  if (was_there) OPTGYM_TRY(project.Write(saved, path));
  return BadFlag("--save: the build removes " + Quote(request.save) +
                 "; keep the policy in another folder");
}

// The steps after the first build. It borrows the workbench. For one thread.
class Optimizer {
 public:
  Optimizer(Workbench& bench, Sequences saved)
      : bench_(bench),
        aim_(bench.request.bench.empty() ? SizeAim(bench) : SpeedAim(bench)),
        saved_(saved),
        resumed_(std::move(saved)) {
    if (!resumed_.draft.moves.empty()) {
      resumed_.link = resumed_.draft;
      resumed_.build.names = resumed_.draft_choices;
    }
    saved_.draft = {};
    saved_.draft_choices = {};
    bench.checkpoint = [this](const Sequences& best) {
      Sequences with_draft = saved_;
      with_draft.draft = best.link;
      with_draft.draft_choices = best.build.names;
      return best.link.moves.empty() ? Status() : with_draft.Save(bench_.request.save);
    };
  }

  Status Run() {
    OPTGYM_TRY(ChooseStock());
    std::vector<Sequences> policies = {bench_.blank, stock_.best, saved_};
    if (!bench_.interrupted) {
      const double seconds =
          std::max(bench_.request.seconds - bench_.report.seconds, bench_.request.seconds / 2);
      Say(absl::StrFormat("searching for %.0f s", seconds));
      const search::Clock::time_point began = search::Clock::now();
      const search::Budget budget{began + std::chrono::duration_cast<search::Clock::duration>(
                                              std::chrono::duration<double>(seconds)),
                                  bench_.interrupted};
      Result<Sequences> found = aim_->Search(stock_.base, resumed_, budget);
      bench_.report.seconds += search::SecondsSince(began);
      // Ctrl-C also ends the tools that are running.
      if (!found.ok() && !bench_.interrupted) return found.error();
      if (found.ok()) policies.push_back(std::move(*found));
    }
    Say(bench_.request.test.empty() ? "building the result" : "building and testing the result");
    OPTGYM_ASSIGN(const Sequences chosen, Settle(std::move(policies)));
    return Conclude(chosen);
  }

 private:
  Result<Sequences> Checked(const Sequences& policy) {
    return Narrow(bench_.project, policy, bench_.blank, bench_.report.dropped);
  }

  // No time goes into searching on choices that the real build or its tests can't have.
  Status ChooseStock() {
    stock_ = {bench_.blank, bench_.blank};
    for (int round = 1; !bench_.interrupted; ++round) {
      Say("trying the stock choices");
      const search::Clock::time_point began = search::Clock::now();
      Result<Aim::Stock> tried = aim_->TryStock();
      bench_.report.seconds += search::SecondsSince(began);
      if (!tried.ok()) return bench_.interrupted ? Status() : tried.error();
      stock_ = std::move(*tried);
      if (bench_.interrupted || round == kMostRoundsOfStock) break;
      OPTGYM_ASSIGN(const Sequences checked, Checked(stock_.base));
      if (checked == stock_.base) break;
      bench_.blank.build.spared = checked.build.spared;
      for (const std::string& name : stock_.base.build.names) {
        if (!checked.build.Has(name)) bench_.banned.insert(name);
      }
      if (bench_.banned.contains("lld") && bench_.request.gcc.empty()) bench_.banned.insert("lto");
      stock_ = {checked, checked};
    }
    return {};
  }

  // The best of `policies` once each has lost what fails the tests.
  Result<Sequences> Settle(std::vector<Sequences> policies) {
    std::set<size_t> passed;
    while (true) {
      OPTGYM_ASSIGN(const size_t best, aim_->Best(policies));
      if (!passed.insert(best).second) return policies[best];
      const Sequences before = policies[best];
      OPTGYM_ASSIGN(policies[best], Checked(before));
      if (before == stock_.best) stock_.best = policies[best];
      if (policies[best] == before) return before;
    }
  }

  Status Conclude(const Sequences& candidate) {
    Report& report = bench_.report;
    OPTGYM_TRY(aim_->Conclude(stock_.best, candidate));
    OPTGYM_ASSIGN(report.policy, Checked(candidate));
    OPTGYM_TRY(bench_.project.Write(report.policy, bench_.request.save));
    OPTGYM_ASSIGN(report.best, SizeOf(bench_.project.binary()));
    report.stock_choices = stock_.best.build.names;
    report.stock = report.best;
    if (report.policy != stock_.best) {
      OPTGYM_ASSIGN(const fs::path stock, bench_.replay.Binary(stock_.best));
      OPTGYM_ASSIGN(report.stock, SizeOf(stock));
    }
    report.interrupted = bench_.interrupted;
    return {};
  }

  Workbench& bench_;
  const std::unique_ptr<Aim> aim_;
  Sequences saved_;    // As the last run tested it.
  Sequences resumed_;  // With all that it had found.
  Aim::Stock stock_;
};

}  // namespace

Result<Report> Optimize(const Request& request, DaemonGroup& daemons) {
  const bool for_speed = !request.bench.empty();
  OPTGYM_ASSIGN(
      search::Goal goal,
      request.gcc.empty()
          ? search::Goal::For(daemons.first(), "llvm-passes", "CodeSize",
                              {{"level", for_speed ? "O3" : "Oz"}})
          : search::Goal::For(daemons.first(), "gcc-flags", for_speed ? "Runtime" : "LinkedSize",
                              {{kToolsetOption, fs::path(request.gcc).filename()}}));
  goal.cores = daemons.cores();
  Sequences blank = search::PolicyFor(goal);
  blank.reward = for_speed ? "Runtime" : "LinkedSize";
  OPTGYM_ASSIGN(const auto folder, NewTempFolder());
  Project project(request, folder->path());
  OPTGYM_ASSIGN(Sequences saved, OpenSaved(request, blank, project));
  const std::atomic<bool>& interrupted = search::CatchInterrupts();
  const Status learned = Learn(request, project, blank, saved);
  const Error too_early{Code::kCancelled, "CANCELLED", "interrupted before anything was tried"};
  if (!learned.ok()) return interrupted ? too_early : learned.error();
  Replay replay(project, folder->path() / "replay");
  Result<Hazards> hazards = Hazards::Of(project, replay, blank);
  if (interrupted) return too_early;
  if (!hazards.ok()) {
    return Error{Code::kFailedPrecondition, "BUILD_FAILED",
                 "the build's commands fail when they are repeated, as they would if it removed "
                 "files that it had made: " +
                     hazards.error().message};
  }
  if (!replay.units().empty())
    OPTGYM_TRY(goal.SuitSettingsTo(daemons.first(), replay.units().front().source->triple));
  hazards->SpareFiles(blank.build);
  Report report{.binary = request.binary,
                .baseline = project.first_size(),
                .tested = !request.test.empty(),
                .dropped = hazards->spared(),
                .command = project.BuildLine()};
  Workbench bench{request, project,     replay, *hazards,       daemons,
                  goal,    interrupted, report, folder->path(), blank};
  if (!request.gcc.empty()) bench.banned = {"lld", "profile"};
  if (const std::optional<Dropped> ban = hazards->Ban()) {
    bench.banned.insert(ban->choice);
    report.dropped.push_back(*ban);
  }
  OPTGYM_TRY(Optimizer(bench, std::move(saved)).Run());
  return report;
}

}  // namespace optgym::optimize
