// The Aim of a small binary.

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "client/cc/sizes.h"
#include "client/optimize/aim.h"
#include "client/optimize/binaries.h"
#include "client/optimize/file_search.h"
#include "client/optimize/flag_search.h"
#include "client/optimize/module_search.h"
#include "client/optimize/modules.h"
#include "client/search/progress.h"
#include "service/sandbox/capacity.h"

namespace optgym::optimize {
namespace {

using Names = std::set<std::string>;

constexpr int64_t kNoBinary = INT64_MAX;
// The share of the time after which no more choices are tried that need all files compiled again.
constexpr int kCompilingPercent = 12;
constexpr auto kCheckpointEvery = std::chrono::seconds(10);

// The files have had their own optimiser, but none has seen the others.
std::vector<search::Candidate> LinkStarts() {
  return {{"lto<Oz>", "mergefunc"},
          {"default<Oz>", "mergefunc"},
          {"lto<Oz>", "default<Oz>", "mergefunc"},
          {"default<Oz>", "default<Oz>", "mergefunc"},
          // The inliner takes every function that has one caller, which can cost much in C++. This
          // inlines only the calls that search marks.
          {"always-inline", "globalopt", "ipsccp", "deadargelim", "globaldce",
           "cgscc(function-attrs,function(function-simplification<Oz>))", "globalopt", "constmerge",
           "mergefunc"}};
}

Names Plus(Names names, const Names& more) {
  names.insert(more.begin(), more.end());
  return names;
}

class Smallness final : public Aim {
 public:
  explicit Smallness(Workbench& bench) : bench_(bench) {}

  Result<Stock> TryStock() override {
    best_ = {bench_.project.first_size(), bench_.blank};
    if (!bench_.request.gcc.empty()) return TryStockGcc();
    OPTGYM_ASSIGN(Tried base, TryLinkers());
    Names common = base.policy.build.names;
    for (const char* name : {"Oz", "no-lto"}) common.erase(name);
    OPTGYM_ASSIGN(const Tried lto, Try(Plus(common, {"Oz", "lto"})));
    OPTGYM_TRY(Try(Plus(common, {"Os", "lto"})));
    OPTGYM_TRY(Try(Plus(common, {"Os", "no-lto"})));
    // With a policy for the link, LTO wins even where its stock pipeline loses.
    const auto has_lto = [&](const Replay::Unit& unit) {
      return lto.policy.build.Reaches("lto", unit.path());
    };
    if (2 * std::ranges::count_if(bench_.replay.units(), has_lto) >=
        std::ssize(bench_.replay.units()))
      base = lto;
    OPTGYM_ASSIGN(base, TryFramePointers(base));
    const Names without = best_.policy.build.names;
    for (const char* name : {"outliner", "no-outliner"}) {
      if (!without.empty()) OPTGYM_TRY(Try(Plus(without, {name})));
    }
    return Stock{best_.policy, base.policy};
  }

  Result<Sequences> Search(const Sequences& base, const Sequences& saved,
                           const search::Budget& budget) override {
    if (!bench_.request.gcc.empty()) {
      OPTGYM_ASSIGN(const int64_t first, Measure(base));
      const auto cost = [](const fs::path& binary, const fs::path& /*rival*/, double /*rivals*/) {
        const Result<int64_t> size = SizeOf(binary);
        return size.ok() ? static_cast<double>(*size) : INFINITY;
      };
      return SearchGccFlags(bench_, base, saved, budget, static_cast<double>(first), cost, Cores());
    }
    if (!base.build.Has("Oz")) return base;
    OPTGYM_ASSIGN(Sequences found, base.build.Has("lto")
                                       ? SearchLink(base, saved, budget)
                                       : SearchFiles(bench_, base, saved, budget));
    if (found.link.moves.empty()) return found;
    // The outliner is left to the last, since it keeps search from weighing functions one by one.
    std::vector<Sequences> forms = {found};
    if (!bench_.banned.contains("outliner"))
      forms.emplace_back(found).build.names.insert("outliner");
    OPTGYM_ASSIGN(const size_t best, Best(forms));
    return forms[best];
  }

  Result<size_t> Best(const std::vector<Sequences>& policies) override {
    std::vector<int64_t> sizes;
    for (const Sequences& policy : policies) {
      OPTGYM_ASSIGN(sizes.emplace_back(), Measure(policy));
    }
    return std::ranges::min_element(sizes) - sizes.begin();
  }

  Status Conclude(const Sequences& /*stock*/, const Sequences& /*chosen*/) override { return {}; }

 private:
  struct Tried {
    int64_t size = kNoBinary;
    Sequences policy;
  };

  Result<int64_t> Measure(const Sequences& policy) const {
    OPTGYM_ASSIGN(const std::optional<fs::path> binary, bench_.Build(policy));
    return binary ? SizeOf(*binary) : kNoBinary;
  }

  Result<Tried> Try(const Names& choices) {
    OPTGYM_ASSIGN(std::optional<Sequences> policy, bench_.WithChoices(choices));
    if (!policy) return Tried{kNoBinary, bench_.blank};
    OPTGYM_ASSIGN(const int64_t size, Measure(*policy));
    if (size < best_.size) {
      best_ = {size, *policy};
      absl::FPrintF(stderr, "optgym: %d bytes with %s\n", size,
                    absl::StrJoin(policy->build.names, ", "));
    }
    return Tried{size, *std::move(policy)};
  }

  Result<Stock> TryStockGcc() {
    Tried base{kNoBinary, bench_.blank};
    for (const Names& link : {Names{"gc-sections", "no-lto"}, {"gc-sections", "lto"}, {"no-lto"}}) {
      for (const char* level : {"Os", "Oz"}) {  // GCC 11 has no -Oz.
        OPTGYM_ASSIGN(Tried tried, Try(Plus(link, {level})));
        if (tried.size < base.size) base = std::move(tried);
      }
    }
    return Stock{best_.policy, base.policy};
  }

  // Gives -Oz with all the linker's choices that work. WebAssembly's linker makes them by itself.
  Result<Tried> TryLinkers() {
    const bool is_wasm = bench_.project.link().linker == "wasm-ld";
    OPTGYM_ASSIGN(Tried working,
                  Try(is_wasm ? Names{"Oz", "no-lto"} : Names{"Oz", "no-lto", "gc-sections"}));
    if (working.size == kNoBinary) {
      OPTGYM_ASSIGN(working, Try({"Oz", "no-lto"}));
    }
    for (const char* name : {"lld", "icf", "merge-strings"}) {
      if (is_wasm || working.size == kNoBinary) break;
      OPTGYM_ASSIGN(Tried more, Try(Plus(working.policy.build.names, {name})));
      if (more.size != kNoBinary) working = std::move(more);
    }
    return working;
  }

  // Gives the best of `base` and its forms with more frame pointers.
  Result<Tried> TryFramePointers(const Tried& base) {
    const auto gains = [](const Replay::Unit& unit) {
      return unit.source->triple.starts_with("x86_64") &&
             std::ranges::count(unit.record->arguments, "-fno-omit-frame-pointer") == 0;
    };
    Tried best = base;
    if (!std::ranges::all_of(bench_.replay.units(), gains)) return best;
    for (const char* name : {"frame-pointers", "all-frame-pointers"}) {
      OPTGYM_ASSIGN(Tried more, Try(Plus(base.policy.build.names, {name})));
      if (more.size < best.size) best = std::move(more);
    }
    return best;
  }

  // Tries the choices that act before the link, each with the first of LinkStarts after it.
  Result<Sequences> PrepareFiles(Sequences base, const search::Budget& budget) {
    const search::Clock::time_point began = search::Clock::now();
    const search::Budget share{began + ((budget.end - began) * kCompilingPercent / 100),
                               budget.interrupted};
    base.link.moves = PlainMoves(LinkStarts().front());
    OPTGYM_ASSIGN(int64_t least, Measure(base));
    for (const BuildChoice& choice : BuildChoiceTable()) {
      if (choice.is_stock || share.spent()) continue;
      Sequences tried = base;
      tried.build.names.emplace(choice.name);
      OPTGYM_ASSIGN(const int64_t size, Measure(tried));
      ++bench_.report.candidates;
      if (size >= least) continue;
      least = size;
      base = std::move(tried);
    }
    base.link = {};
    return base;
  }

  Result<Sequences> SearchLink(Sequences policy, const Sequences& saved,
                               const search::Budget& budget) {
    const search::Clock::time_point began = search::Clock::now();
    if (saved.link.moves.empty()) {
      OPTGYM_ASSIGN(policy, PrepareFiles(policy, budget));
    }
    for (const BuildChoice& choice : BuildChoiceTable()) {
      if (!choice.is_stock && saved.build.Has(std::string(choice.name)))
        policy.build.names.emplace(choice.name);
    }
    search::Goal goal = bench_.goal;
    OPTGYM_ASSIGN(const auto module, LinkedModule::For(bench_, policy, goal));
    if (!module || bench_.interrupted) return policy;
    const search::FunctionSet none;
    OPTGYM_ASSIGN(const auto search,
                  ModuleSearch::Begin(
                      {module->judge(), goal, LinkStarts(), saved.link, bench_.request.seed, none,
                       [&](const Moves& moves) { return LinkedSize(*module, moves); }}));
    search::Progress progress(bench_.request.binary);
    search::Clock::time_point saved_at = began;
    const auto show = [&] {
      progress.Show(
          search::SecondsSince(began), search->joint().compilations(),
          search->joint().best().parts.linked / static_cast<double>(bench_.project.first_size()));
      if (search::Clock::now() < saved_at + kCheckpointEvery || policy.link == search->Best())
        return;
      saved_at = search::Clock::now();
      policy.link = search->Best();
      std::ignore = bench_.checkpoint(policy);  // The last save reports a full disk.
    };
    OPTGYM_TRY(search->joint().Run(budget, show));
    policy.link = search->Best();
    search->AddEffortTo(bench_.report.candidates, bench_.report.sources);
    OPTGYM_ASSIGN(bench_.report.benchmark, module->Publish(policy.link.moves));
    return policy;
  }

  Result<double> LinkedSize(LinkedModule& module, const Moves& moves) const {
    OPTGYM_ASSIGN(const auto folder, TempFolder::In(bench_.folder));
    const fs::path binary = folder->path() / fs::path(bench_.project.link().linked).filename();
    OPTGYM_ASSIGN(const bool linked, module.Link(moves, binary));
    if (!linked) return INFINITY;
    // Ctrl-C also ends the tools that are running.
    const auto loss = bench_.hazards.FindLoss(binary);
    const Result<int64_t> size = SizeOf(binary);
    return size.ok() && loss.ok() && !*loss ? static_cast<double>(*size) : INFINITY;
  }

  Workbench& bench_;
  Tried best_;
};

}  // namespace

std::unique_ptr<Aim> SizeAim(Workbench& bench) { return std::make_unique<Smallness>(bench); }

}  // namespace optgym::optimize
