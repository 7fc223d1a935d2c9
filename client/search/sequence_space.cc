#include <map>

#include "absl/strings/str_cat.h"
#include "client/search/pipeline_edits.h"
#include "client/search/space.h"

namespace optgym::search {
namespace {

constexpr size_t kLongestRandom = 100;
constexpr size_t kLongest = 120;

auto At(auto& candidate, size_t position) {
  return candidate.begin() + static_cast<ptrdiff_t>(position);
}

// The Space of an environment in which any action may follow any other. It borrows the goal.
class SequenceEditor final : public Space {
 public:
  SequenceEditor(const Goal& goal, std::vector<Candidate> learned)
      : goal_(goal), learned_(std::move(learned)) {
    for (const v1::ActionSpace& action : goal.env.actions()) {
      if (action.trust() == "experimental" && !goal.experimental() &&
          !goal.options.contains("actions")) {
        continue;  // It would do nothing.
      }
      actions_.push_back(goal.has_pipelines() ? action.pipeline() : action.name());
      parameters_.push_back(&action.parameters());
    }
    // The learned sequences are minimal, so in each of their pairs the first prepares the second.
    for (const Candidate& sequence : learned_) {
      for (size_t i = 0; i < sequence.size(); ++i) {
        proven_.push_back(sequence[i]);
        if (i > 0) helped_[sequence[i - 1]].push_back(sequence[i]);
      }
    }
  }

  Candidate Baseline() const override {
    return {goal_.hints.baseline_actions().begin(), goal_.hints.baseline_actions().end()};
  }

  std::vector<Candidate> Learned() const override { return learned_; }

  Candidate Random(Chance& chance) override {
    Candidate candidate(1 + chance.Below(1 + chance.Below(kLongestRandom)));
    for (std::string& action : candidate) action = Drawn(chance.Below(actions_.size()), chance);
    return candidate;
  }

  Candidate Plausible(Chance& chance) override {
    if (goal_.hints.starts().empty()) return Space::Plausible(chance);
    const v1::ActionTexts& start = chance.From(goal_.hints.starts());
    return {start.texts().begin(), start.texts().end()};
  }

  std::vector<Candidate> Extensions(const Candidate& candidate) override {
    std::vector<Candidate> longer(actions_.size(), candidate);
    for (size_t i = 0; i < longer.size(); ++i) longer[i].push_back(Drawn(i, own_chance_));
    return longer;
  }

  Candidate Child(const Candidate& parent, const Candidate& mate, Chance& chance) override {
    Candidate child = parent;
    do {
      Edit(child, learned_.empty() || chance.Percent(50) ? mate : chance.From(learned_), chance);
    } while (chance.Percent(30));
    while (child.size() > kLongest) child.erase(At(child, chance.Below(child.size())));
    return child;
  }

  Candidate Without(Candidate candidate, size_t first, size_t count) const override {
    candidate.erase(At(candidate, first), At(candidate, first + count));
    return candidate;
  }

 private:
  // The daemon's cache knows all that comes before an edit, so late ones are cheap.
  static size_t Place(size_t bound, Chance& chance) {
    return bound - 1 -
           chance.Below(1 + chance.Below(chance.Percent(50) ? bound : 1 + chance.Below(bound)));
  }

  // An action, with a random value for each parameter that has choices or a range.
  std::string Drawn(size_t index, Chance& chance) const {
    std::string action = actions_[index];
    for (const v1::Option& parameter : *parameters_[index]) {
      if (!parameter.choices().empty()) {
        absl::StrAppend(&action, " ", parameter.name(), "=", chance.From(parameter.choices()));
      } else if (parameter.range_size() == 2) {
        const auto least = static_cast<uint64_t>(parameter.range(0));
        const uint64_t count = std::max<uint64_t>(parameter.range(1) - least + 1, 1);
        absl::StrAppend(&action, " ", parameter.name(), "=",
                        static_cast<int64_t>(least + chance.Below(count)));
      }
    }
    return action;
  }

  std::string ActionAfter(const std::string& before, Chance& chance) const {
    if (const auto pair = helped_.find(before); pair != helped_.end() && chance.Percent(30)) {
      return chance.From(pair->second);
    }
    if (!proven_.empty() && chance.Percent(40)) return chance.From(proven_);
    if (!goal_.hints.extra_actions().empty() && chance.Percent(25))
      return chance.From(goal_.hints.extra_actions());
    return Drawn(chance.Below(actions_.size()), chance);
  }

  void Edit(Candidate& child, const Candidate& mate, Chance& chance) const {
    const size_t kind = child.empty() ? 0 : chance.Below(100);
    if (kind < 42) {
      for (size_t at = Place(child.size() + 1, chance), left = 1 + chance.Below(3); left > 0;
           --left, ++at) {
        child.insert(At(child, at), ActionAfter(at > 0 ? child[at - 1] : "", chance));
      }
      return;
    }
    const size_t at = Place(child.size(), chance);
    if (kind < 58) {
      child.erase(At(child, at));
    } else if (kind < 64) {
      child[at] = ActionAfter(at > 0 ? child[at - 1] : "", chance);
    } else if (kind < 70) {
      std::string moved = std::move(child[at]);
      child.erase(At(child, at));
      child.insert(At(child, Place(child.size() + 1, chance)), std::move(moved));
    } else if (kind < 82 && goal_.has_pipelines()) {
      const Candidate parts = EditPipeline(child[at], actions_, goal_.hints, chance);
      child.insert(child.erase(At(child, at)), parts.begin(), parts.end());
    } else if (!mate.empty()) {
      const size_t first = chance.Below(mate.size());
      const size_t end =
          chance.Percent(50) ? mate.size() : std::min(mate.size(), first + 2 + chance.Below(6));
      if (end == mate.size() && chance.Percent(50)) child.resize(at + 1);
      child.insert(At(child, at + 1), At(mate, first), At(mate, end));
    }
  }

  const Goal& goal_;
  const std::vector<Candidate> learned_;
  std::vector<std::string> actions_;
  std::vector<const google::protobuf::RepeatedPtrField<v1::Option>*> parameters_;  // Of each.
  Chance own_chance_{0};
  std::vector<std::string> proven_;  // Each as often as it was learned.
  std::map<std::string, std::vector<std::string>> helped_;
};

}  // namespace

std::unique_ptr<Space> SequenceSpace(const Goal& goal, std::vector<Candidate> learned) {
  return std::make_unique<SequenceEditor>(goal, std::move(learned));
}

}  // namespace optgym::search
