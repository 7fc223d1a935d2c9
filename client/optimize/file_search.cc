#include "client/optimize/file_search.h"

#include <deque>

#include "client/cc/sizes.h"
#include "client/optimize/binaries.h"
#include "client/optimize/module_search.h"
#include "client/optimize/modules.h"
#include "client/search/progress.h"
#include "client/search/turns.h"

namespace optgym::optimize {
namespace {

// One SearchFiles. It borrows the workbench and the saved policy. For one thread.
class FileSearch {
 public:
  FileSearch(Workbench& bench, Sequences base, const Sequences& saved)
      : bench_(bench), base_(std::move(base)), saved_(saved), best_(base_) {}

  Result<Sequences> Run(const search::Budget& budget) {
    OPTGYM_TRY(Prepare());
    const search::Clock::time_point began = search::Clock::now();
    search::Progress progress(bench_.request.binary);
    const auto show = [&] {
      progress.Show(search::SecondsSince(began), compilations_,
                    static_cast<double>(size_) / static_cast<double>(bench_.project.first_size()));
    };
    search::Turns turns(files_.size(), -search::SecondsSince(budget.end) /
                                           std::max(static_cast<double>(files_.size()), 1.0));
    for (auto turn = turns.Next(); turn && !budget.spent(); turn = turns.Next()) {
      File& file = files_[turn->program];
      const auto length = std::chrono::duration_cast<search::Clock::duration>(
          std::chrono::duration<double>(turn->seconds));
      const Status status = TakeTurn(file, length, show);
      if (!status.ok() && status.error().code == Code::kUnavailable) return status.error();
      if (status.ok()) turns.Note(*turn, file.first_cost, file.search->joint().best().parts.cost);
    }
    for (const File& file : files_) {
      if (file.search) file.search->AddEffortTo(bench_.report.candidates, bench_.report.sources);
    }
    return best_;
  }

 private:
  struct File {
    File(const Replay::Unit& of, Workbench& bench, const std::string& benchmark)
        : unit(of), goal(bench.goal), judge(bench.daemons, goal, benchmark) {}

    const Replay::Unit& unit;
    search::Goal goal;
    search::Judge judge;
    search::FunctionSet dropped;
    std::unique_ptr<ModuleSearch> search;
    double first_cost = 0;
  };

  // Uploads the files that have code in the binary, those with the most first.
  Status Prepare() {
    OPTGYM_ASSIGN(const fs::path binary, bench_.replay.Binary(base_));
    OPTGYM_ASSIGN(size_, SizeOf(binary));
    OPTGYM_ASSIGN(const std::set<std::string> linked, SymbolsOf(binary));
    std::multimap<int64_t, std::pair<const Replay::Unit*, search::FunctionSet>, std::greater<>>
        by_size;
    for (const Replay::Unit& unit : bench_.replay.units()) {
      if (!base_.build.Reaches("Oz", unit.path()) || base_.build.Reaches("lto", unit.path()))
        continue;
      OPTGYM_ASSIGN(const fs::path object, bench_.replay.Object(unit, base_));
      OPTGYM_ASSIGN(const std::set<std::string> own, SymbolsOf(object));
      search::FunctionSet dropped;
      std::ranges::set_difference(own, linked, std::inserter(dropped, dropped.end()));
      const Result<int64_t> size = SizeOf(object);
      if (size.ok() && dropped.size() < own.size())
        by_size.emplace(*size, std::pair(&unit, std::move(dropped)));
    }
    std::vector<search::Program> programs;
    for (auto& [size, file] : by_size) {
      if (bench_.interrupted) break;
      const auto bitcode = bench_.replay.Object(*file.first, base_,
                                                {"-emit-llvm", "-Xclang", "-disable-llvm-passes"});
      if (!bitcode.ok()) continue;
      OPTGYM_ASSIGN(const std::string benchmark, Upload(bench_.daemons, *bitcode, {}));
      files_.emplace_back(*file.first, bench_, benchmark).dropped = std::move(file.second);
      programs.push_back({.benchmark = benchmark});
    }
    shared_ = search::SharedFunctions(bench_.daemons.first(), bench_.goal, programs);
    return {};
  }

  Status TakeTurn(File& file, search::Clock::duration length, const std::function<void()>& show) {
    if (!file.search) {
      const Sequences::Entry* saved = saved_.Find(file.unit.path());
      OPTGYM_ASSIGN(file.search,
                    ModuleSearch::Begin({file.judge,
                                         file.goal,
                                         {{"default<Oz>"}},
                                         saved != nullptr ? *saved : Sequences::Entry(),
                                         bench_.request.seed,
                                         shared_,
                                         nullptr,
                                         file.dropped}));
      file.first_cost = file.search->joint().best().parts.cost;
    }
    const int64_t before = file.search->joint().compilations();
    OPTGYM_TRY(file.search->joint().Run({search::Clock::now() + length, bench_.interrupted}, show));
    compilations_ += file.search->joint().compilations() - before;
    Sequences tried = best_;
    tried.files[file.unit.name] = file.search->Best();
    OPTGYM_ASSIGN(const std::optional<fs::path> binary, bench_.Build(tried));
    OPTGYM_ASSIGN(const int64_t size, binary ? SizeOf(*binary) : size_);
    if (size >= size_) return {};
    size_ = size;
    best_ = std::move(tried);
    return bench_.checkpoint(best_);
  }

  Workbench& bench_;
  const Sequences base_;
  const Sequences& saved_;
  Sequences best_;
  int64_t size_ = 0;  // Of its binary.
  std::deque<File> files_;
  search::FunctionSet shared_;
  int64_t compilations_ = 0;
};

}  // namespace

Result<Sequences> SearchFiles(Workbench& bench, Sequences base, const Sequences& saved,
                              const search::Budget& budget) {
  return FileSearch(bench, std::move(base), saved).Run(budget);
}

}  // namespace optgym::optimize
