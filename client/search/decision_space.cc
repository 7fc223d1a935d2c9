#include "client/search/space.h"

namespace optgym::search {
namespace {

constexpr const char* kDefault = "default";
constexpr size_t kMostDecisions = 200'000;
constexpr size_t kMostExtensions = 48;
constexpr size_t kMostOfOneDecision = 8;

// The Space of an environment that pauses at the compiler's decisions. A candidate is `default`
// wherever it doesn't depart from the compiler's choice. It borrows the judge, and blocks while
// that asks the daemon for a decision.
class Decisions final : public Space {
 public:
  Decisions(const Judge& judge, size_t length) : judge_(judge), length_(length) {}

  Candidate Baseline() const override { return {}; }

  Candidate Random(Chance& chance) override {
    Candidate candidate;
    for (size_t left = 1 + chance.Below(8); left > 0; --left) {
      Depart(candidate, candidate.size() + chance.Below(1 + (length_ / left)), chance);
    }
    return candidate;
  }

  // The first keeps to the default for as far as the others look.
  std::vector<Candidate> Extensions(const Candidate& candidate) override {
    std::vector<Candidate> longer(1);
    Candidate prefix = candidate;
    for (; longer.size() < kMostExtensions; prefix.emplace_back(kDefault)) {
      std::optional<std::vector<std::string>> others = Alternatives(prefix);
      if (!others) break;
      others->resize(std::min(others->size(), kMostOfOneDecision));
      for (const std::string& other : *others) longer.emplace_back(prefix).push_back(other);
    }
    if (prefix == candidate) return {};
    longer[0] = prefix;
    return longer;
  }

  // A departure shifts the decisions after it, so half of them go beyond the parent's last.
  Candidate Child(const Candidate& parent, const Candidate& /*mate*/, Chance& chance) override {
    Candidate child = Trimmed(parent);
    if (!child.empty() && chance.Percent(10)) return Without(child, chance.Below(child.size()), 1);
    const bool beyond = child.size() < length_ && chance.Percent(50);
    Depart(child,
           beyond ? child.size() + chance.Below(1 + chance.Below(1 + (length_ / 4)))
                  : chance.Below(1 + length_),
           chance);
    return child;
  }

  Candidate Without(Candidate candidate, size_t first, size_t count) const override {
    std::fill_n(candidate.begin() + static_cast<ptrdiff_t>(first), count, kDefault);
    return Trimmed(std::move(candidate));
  }

 private:
  static Candidate Trimmed(Candidate candidate) {
    while (!candidate.empty() && candidate.back() == kDefault) candidate.pop_back();
    return candidate;
  }

  // Nothing past the episode's end.
  std::optional<std::vector<std::string>> Alternatives(const Candidate& prefix) const {
    const std::optional<v1::Decision> decision = judge_.DecisionAfter(prefix);
    if (!decision) return std::nullopt;
    std::vector<std::string> others;
    const int count = decision->legal().empty() ? decision->size() : decision->legal_size();
    for (int i = 0; i < count; ++i) {
      const int index = decision->legal().empty() ? i : decision->legal(i);
      if (index != decision->default_index()) others.push_back(std::to_string(index));
    }
    return others;
  }

  void Depart(Candidate& candidate, size_t position, Chance& chance) const {
    Candidate prefix = candidate;
    prefix.resize(position, kDefault);
    const auto others = Alternatives(prefix);
    if (!others || others->empty()) return;
    candidate.resize(std::max(candidate.size(), position + 1), kDefault);
    candidate[position] = chance.From(*others);
  }

  const Judge& judge_;
  const size_t length_;  // Of the episode that keeps to the default.
};

}  // namespace

Result<std::unique_ptr<Space>> DecisionSpace(Judge& judge) {
  OPTGYM_ASSIGN(const v1::EvaluateResponse usual,
                judge.Observe(Moves(kMostDecisions, {kDefault}), {}));
  return {std::make_unique<Decisions>(judge, usual.step())};
}

}  // namespace optgym::search
