#include "client/optimize/flag_search.h"

#include "client/cc/sizes.h"
#include "client/optimize/binaries.h"
#include "client/search/best_candidates.h"
#include "client/search/progress.h"
#include "client/search/sweep.h"

namespace optgym::optimize {
namespace {

using search::Candidate;
using search::Scored;

constexpr double kShareForAllFiles = 0.4;  // Of the time.

// One SearchGccFlags. It borrows the workbench and the cost.
class FlagSearch {
 public:
  FlagSearch(Workbench& bench, Sequences base, double cost, const BinaryCost& judge, int64_t lanes)
      : bench_(bench),
        judge_(judge),
        lanes_(lanes),
        best_(std::move(base)),
        first_(cost),
        cost_(cost),
        chance_(bench.request.seed) {}

  Result<Sequences> Run(const Sequences& saved, const search::Budget& budget) {
    OPTGYM_ASSIGN(binary_, bench_.replay.Binary(best_));
    level_ = bench_.goal.hints.rival();
    if (best_.build.Has("Oz")) level_ = "-Oz";
    std::multimap<int64_t, std::string, std::greater<>> by_size;
    std::vector<std::string> all;
    int64_t bytes = 0;
    for (const Replay::Unit& unit : bench_.replay.units()) {
      if (!best_.build.Reaches(level_.substr(1), unit.path())) continue;
      OPTGYM_ASSIGN(const fs::path object, bench_.replay.Object(unit, best_));
      OPTGYM_ASSIGN(const int64_t size, SizeOf(object));
      all.push_back(by_size.emplace(size + 1, unit.name)->second);
      bytes += size + 1;
    }
    if (all.empty()) return best_;
    Sequences resumed = best_;
    resumed.files = saved.files;
    if (!saved.files.empty()) OPTGYM_TRY(Keep(resumed, Try(resumed).cost));
    const auto share = [&](double part) {
      const search::Clock::time_point now = search::Clock::now();
      return search::Budget{
          now + std::chrono::duration_cast<search::Clock::duration>((budget.end - now) * part),
          budget.interrupted};
    };
    if (best_.files.empty() && all.size() > 1) OPTGYM_TRY(Improve(all, share(kShareForAllFiles)));
    for (const auto& [size, name] : by_size) {
      if (budget.spent()) break;
      OPTGYM_TRY(Improve({name}, share(static_cast<double>(size) / static_cast<double>(bytes))));
      bytes -= size;
    }
    return best_;
  }

 private:
  Sequences With(const std::vector<std::string>& files, const Candidate& flags) const {
    Sequences policy = best_;
    for (const std::string& file : files) policy.files[file] = {PlainMoves(flags)};
    return policy;
  }

  // Any thread may call it.
  Scored Try(const Sequences& policy) const {
    const auto folder = TempFolder::In(bench_.folder);
    if (!folder.ok()) return {};
    const Result<fs::path> binary = bench_.replay.Attempt(policy, (*folder)->path());
    if (!binary.ok()) return {};
    const auto loss = bench_.hazards.FindLoss(*binary);
    const Result<std::string> bytes = ReadFile(*binary);
    if (!loss.ok() || *loss || !bytes.ok()) return {};
    return {.cost = judge_(*binary, binary_, cost_), .digest = Sha256(*bytes)};
  }

  Status Keep(const Sequences& policy, double cost) {
    if (cost >= cost_) return {};
    OPTGYM_ASSIGN(binary_, bench_.replay.Binary(policy));
    best_ = policy;
    cost_ = cost;
    return {};
  }

  // Gives all of `files` the same flags.
  Status Improve(const std::vector<std::string>& files, const search::Budget& budget) {
    Scored first{{level_}, cost_};
    if (const auto entry = best_.files.find(files[0]);
        entry != best_.files.end() && !entry->second.moves.empty()) {
      first.candidate.clear();
      for (const Move& move : entry->second.moves) first.candidate.push_back(move.action);
    }
    search::BestCandidates record(first);
    search::FlagSweep sweep(bench_.goal.hints, record.best(), chance_);
    search::Lanes lanes(nullptr);
    const auto next = [&]() -> std::optional<search::Lanes::Trial> {
      std::optional<Candidate> flags = sweep.Next();
      if (!flags) return std::nullopt;
      return [&, flags = *std::move(flags)] {
        Scored scored = lanes.Unlocked([&] { return Try(With(files, flags)); });
        scored.candidate = flags;
        ++bench_.report.candidates;
        record.Add(scored);
        sweep.Learn(scored);
        return Status();
      };
    };
    OPTGYM_TRY(lanes.Run(lanes_, budget, next, [&] {
      progress_.Show(search::SecondsSince(began_), bench_.report.candidates,
                     record.best()[0].cost / first_);
    }));
    return Keep(With(files, record.best()[0].candidate), record.best()[0].cost);
  }

  Workbench& bench_;
  const BinaryCost& judge_;
  const int64_t lanes_;
  Sequences best_;
  fs::path binary_;  // Of that.
  const double first_;
  double cost_;
  std::string level_;
  Chance chance_;
  const search::Clock::time_point began_ = search::Clock::now();
  search::Progress progress_{bench_.request.binary};
};

}  // namespace

Result<Sequences> SearchGccFlags(Workbench& bench, const Sequences& base, const Sequences& saved,
                                 const search::Budget& budget, double first_cost,
                                 const BinaryCost& cost, int64_t lanes) {
  return FlagSearch(bench, base, first_cost, cost, lanes).Run(saved, budget);
}

}  // namespace optgym::optimize
