#include "client/search/call_flips.h"

#include <algorithm>

#include "absl/strings/str_split.h"
#include "service/env/call_setting.h"

namespace optgym::search {
namespace {

// In unoptimised IR instructions. A call of less than this is always worth inlining.
constexpr double kLeastToKeep = 20;
constexpr double kLargeCallee = 300;
// In the unit of the cost. So much is likely to fold away where a function is inlined.
constexpr double kSmallBody = 150;
constexpr double kMostGrowth = 40 * kSmallBody;
constexpr double kOneCallerShare = 0.25;
// A batch leaves out flips that promise less than this share of its best.
constexpr double kLeastShare = 0.02;

}  // namespace

// Where each function's code has gone, judging by which are left at the end. It borrows both.
class CallFlips::Placement {
 public:
  Placement(const std::vector<Function>& functions, const Parts& parts)
      : functions_(functions),
        parts_(parts),
        known_(functions.size()),
        sizes_(functions.size(), -1) {}

  bool IsLeft(int function) const { return parts_.functions.contains(functions_[function].name); }
  // The functions that are left and have its code.
  const std::set<int>& Hosts(int function) { return Place(function).hosts; }
  double Copies(int function) { return Place(function).copies; }

  // Its instructions, with those of the callees that are gone.
  double Size(int function) {
    if (sizes_[function] >= 0) return sizes_[function];
    double size = sizes_[function] = static_cast<double>(functions_[function].instructions);
    for (const Call& call : functions_[function].out) {
      if (!IsLeft(call.callee)) size += static_cast<double>(call.count) * Size(call.callee) / 2;
    }
    return sizes_[function] = size;
  }

  // Adds the callees that are gone, and theirs.
  void AddInlined(int function, std::set<int>& found) const {
    for (const Call& call : functions_[function].out) {
      if (!IsLeft(call.callee) && found.insert(call.callee).second) AddInlined(call.callee, found);
    }
  }

 private:
  struct Known {
    std::set<int> hosts;
    double copies = 0;
  };

  const Known& Place(int function) {
    std::optional<Known>& known = known_[function];
    if (known) return *known;
    if (IsLeft(function)) return known.emplace(std::set{function}, 1);
    known.emplace();  // For a cycle of calls.
    Known sum;
    for (const Call& call : functions_[function].in) {
      const Known& of_caller = Place(call.caller);
      sum.hosts.insert(of_caller.hosts.begin(), of_caller.hosts.end());
      sum.copies += static_cast<double>(call.count) * of_caller.copies;
    }
    return known.emplace(std::move(sum));
  }

  const std::vector<Function>& functions_;
  const Parts& parts_;
  std::vector<std::optional<Known>> known_;
  std::vector<double> sizes_;
};

void CallFlips::Flip::ApplyTo(Options& calls) const {
  for (const auto& [name, value] : marks) {
    if (value == kDefaultSetting) {
      calls.erase(name);
    } else {
      calls[name] = value;
    }
  }
}

Result<CallFlips> CallFlips::For(Judge& judge) {
  CallFlips flips;
  const std::string& sites = judge.goal().hints.sites();
  if (sites.empty()) return flips;
  OPTGYM_ASSIGN(const auto start, judge.Observe({}, {kFunctionNames, sites}));
  for (const std::string_view name :
       absl::StrSplit(start.observations().at(kFunctionNames).text(), '\n'))
    flips.functions_.push_back({std::string(name)});
  const v1::Ints& table = start.observations().at(sites).ints();
  for (int at = 0; at < table.values_size(); at += table.shape(1)) {
    const Call call{static_cast<int>(table.values(at)), static_cast<int>(table.values(at + 1)),
                    table.values(at + 2), table.values(at + 3) > 0};
    flips.functions_.at(call.caller).out.push_back(call);
    flips.functions_.at(call.callee).in.push_back(call);
    flips.functions_[call.callee].instructions = table.values(at + 4);
  }
  return flips;
}

std::vector<CallFlips::Idea> CallFlips::Ideas(const Weighed& now, Placement& placement,
                                              Chance& chance) const {
  std::vector<Idea> ideas;
  const auto add = [&](double promise, int callee, int caller, bool inlined) {
    if (!tried_.contains({callee, caller, inlined}))
      ideas.push_back(
          {promise * static_cast<double>(50 + chance.Below(100)), callee, caller, inlined});
  };
  for (int callee = 0; callee < std::ssize(functions_); ++callee) {
    const Function& function = functions_[callee];
    double calls = 0;
    for (const Call& call : function.in)
      calls += call.open ? static_cast<double>(call.count) * placement.Copies(call.caller) : 0;
    if (calls == 0) continue;
    const bool left = placement.IsLeft(callee);
    const double body = now.parts.Of(function.name);
    if (!left && placement.Size(callee) < kLeastToKeep) continue;
    const double promise =
        left ? 1 / (1 + ((calls - 1) * body / kSmallBody))
             : std::min(placement.Size(callee) / kLargeCallee, 1.0) * (calls > 1 ? 1 : 0.4);
    if (!left || (calls - 1) * body < kMostGrowth) add(promise, callee, -1, left);
    for (const Call& call : function.in.size() > 1 ? function.in : std::vector<Call>()) {
      if (!call.open || placement.Copies(call.caller) == 0) continue;
      if (body < kMostGrowth) add(promise * kOneCallerShare, callee, call.caller, left);
      // The function is there anyway, so a call of it may be smaller than another copy.
      if (left && body < kSmallBody) add(promise * kOneCallerShare, callee, call.caller, false);
    }
  }
  std::ranges::stable_sort(ideas, std::greater(), &Idea::promise);
  return ideas;
}

CallFlips::Flip CallFlips::FlipOf(const Idea& idea, const Weighed& now,
                                  Placement& placement) const {
  Flip flip{idea.callee};
  std::set<int> changes = {idea.callee};
  const std::string wanted = idea.inlined ? "true" : "false";
  for (const Call& call : functions_[idea.callee].in) {
    if (!call.open || (idea.caller >= 0 && call.caller != idea.caller) ||
        placement.Copies(call.caller) == 0)
      continue;
    const std::string name =
        CallSetting{functions_[idea.callee].name, functions_[call.caller].name}.Name();
    const auto before = now.choices.calls.find(name);
    if (before != now.choices.calls.end() && before->second == wanted) continue;
    flip.marks[name] = before == now.choices.calls.end() ? wanted : kDefaultSetting;
    changes.insert(placement.Hosts(call.caller).begin(), placement.Hosts(call.caller).end());
  }
  flip.changes.assign(changes.begin(), changes.end());
  return flip;
}

std::vector<CallFlips::Flip> CallFlips::NextBatch(const Weighed& now, Chance& chance) {
  Placement placement(functions_, now.parts);
  std::vector<Flip> batch;
  std::vector<bool> taken(functions_.size());
  double best = 0;
  for (const Idea& idea : Ideas(now, placement, chance)) {
    if (idea.promise < kLeastShare * best) break;
    if (taken[idea.callee]) continue;
    Flip flip = FlipOf(idea, now, placement);
    if (std::ranges::any_of(flip.changes, [&](int function) { return taken[function]; })) continue;
    tried_.emplace(idea.callee, idea.caller, idea.inlined);
    if (flip.marks.empty()) continue;
    best = std::max(best, idea.promise);
    for (const int function : flip.changes) taken[function] = true;
    batch.push_back(std::move(flip));
  }
  return batch;
}

std::vector<CallFlips::Flip> CallFlips::Winners(std::vector<Flip> batch, const Parts& before,
                                                const Parts& after) const {
  const Placement placement(functions_, before);
  std::vector<bool> expected(functions_.size());
  for (const Flip& flip : batch) {
    for (const int function : flip.changes) expected[function] = true;
  }
  for (Flip& flip : batch) {
    for (const int function : flip.changes)
      flip.gain +=
          before.Charge(functions_[function].name) - after.Charge(functions_[function].name);
    // What was inlined into the callee may have several callers now, and be back.
    std::set<int> inlined;
    if (flip.gain > 0) placement.AddInlined(flip.callee, inlined);
    for (const int function : inlined)
      flip.gain -= expected[function] ? 0
                                      : after.Charge(functions_[function].name) -
                                            before.Charge(functions_[function].name);
  }
  std::erase_if(batch, [](const Flip& flip) { return flip.gain <= 0; });
  std::ranges::stable_sort(batch, std::greater(), &Flip::gain);
  return batch;
}

}  // namespace optgym::search
