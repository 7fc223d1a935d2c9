#include "service/llvm/attributor/reachability.h"

#include "llvm/IR/Dominators.h"
#include "service/env/hash.h"

namespace optgym {
namespace {

using llvm::Attributor;
using llvm::BasicBlock;
using llvm::ChangeStatus;
using llvm::Instruction;

struct Question {
  const Instruction* from;
  const Instruction* to;
  Exclusion* exclusion;  // Or null.

  uint64_t key() const {
    const auto word = [](const void* thing) { return reinterpret_cast<uintptr_t>(thing); };
    return HashOf(word(from), word(to), word(exclusion)) >> 1;  // The largest keys are reserved.
  }
  Question plain() const { return {from, to, nullptr}; }
};

// A No may turn into Yes as code proves live. A Yes stays.
enum class Answer : uint8_t {
  kNo,
  kBarred,  // No, and the exclusion had a part in that.
  kYes,
};
bool IsYes(Answer answer) { return answer == Answer::kYes; }

class Reachability final : public llvm::AAIntraFnReachability {
 public:
  Reachability(const llvm::IRPosition& position, Attributor& attributor, Paths& paths)
      : AAIntraFnReachability(position, attributor),
        paths_(paths),
        function_(*position.getAssociatedFunction()),
        dominators_(
            attributor.getInfoCache().getAnalysisResultForFunction<llvm::DominatorTreeAnalysis>(
                function_)) {}

  bool isAssumedReachable(Attributor& attributor, const Instruction& from, const Instruction& to,
                          const llvm::AA::InstExclusionSetTy* excluded) const override {
    if (&from == &to || !isValidState()) return true;
    // NOLINTNEXTLINE(*-const-cast)
    return const_cast<Reachability*>(this)->Ask(attributor, from, to, excluded);
  }

  ChangeStatus updateImpl(Attributor& attributor) override {
    const llvm::AAIsDead* liveness = Liveness(attributor);
    if (liveness != nullptr && dead_.StillHold(*liveness)) return ChangeStatus::UNCHANGED;
    dead_.Clear();
    std::vector<Question> asked = std::exchange(open_, {});
    const bool changed = 0 < std::erase_if(asked, [&](const Question& question) {
                           const Answer answer = Work(attributor, question);
                           if (IsYes(answer)) answers_[question.key()] = true;
                           if (answer != Answer::kBarred) Note(question.plain(), IsYes(answer));
                           return IsYes(answer);
                         });
    open_.insert(open_.begin(), asked.begin(), asked.end());
    return changed ? ChangeStatus::CHANGED : ChangeStatus::UNCHANGED;
  }

  bool isQueryAA() const override { return true; }
  const std::string getAsStr(Attributor* /*attributor*/) const override { return {}; }
  void trackStatistics() const override {}

 private:
  const llvm::AAIsDead* Liveness(Attributor& attributor) {
    if (liveness_ == nullptr) {
      return liveness_ = attributor.getAAFor<llvm::AAIsDead>(*this, getIRPosition(),
                                                             llvm::DepClassTy::OPTIONAL);
    }
    if (liveness_->getState().isValidState()) {
      attributor.recordDependence(*liveness_, *this, llvm::DepClassTy::OPTIONAL);
    }
    return liveness_;
  }

  bool Ask(Attributor& attributor, const Instruction& from, const Instruction& to,
           const llvm::AA::InstExclusionSetTy* excluded) {
    Question question{&from, &to, nullptr};
    const auto plain = answers_.find(question.key());
    if (plain != answers_.end() && !plain->second) return false;
    question.exclusion = paths_.exclusions.Find(excluded);
    if (const auto known = answers_.find(question.key()); known != answers_.end()) {
      return known->second;
    }
    // Only the first call of Liveness can lead to more questions. This one gets No meanwhile.
    const bool may_recur = liveness_ == nullptr;
    if (may_recur) answers_[question.key()] = false;
    const Answer answer = Work(attributor, question);
    if (may_recur) answers_.erase(question.key());
    Note(answer == Answer::kBarred ? question : question.plain(), IsYes(answer));
    if (!IsYes(answer)) attributor.registerForUpdate(*this);
    return IsYes(answer);
  }

  void Note(const Question& question, bool yes) {
    if (answers_.try_emplace(question.key(), yes).second && !yes) open_.push_back(question);
  }

  Answer Work(Attributor& attributor, const Question& question) {
    const auto [from, to, exclusion] = question;
    const BasicBlock& start = *from->getParent();
    const BasicBlock& goal = *to->getParent();
    if (!paths_.code_is_fixed) {
      paths_.floods.Forget();
      if (exclusion != nullptr) exclusion->FindBlocks();
    }
    const auto barred = [&](const Instruction& first, const Instruction* end) {
      return exclusion != nullptr && exclusion->Bars(first, end, *from);
    };
    bool was_barred = false;
    if (&start == &goal) {
      const bool ahead = from->comesBefore(to);
      was_barred = barred(*from, ahead ? to : nullptr);
      if (ahead && !was_barred) return Answer::kYes;
    }
    if (barred(goal.front(), to) || barred(*from, start.getTerminator())) return Answer::kBarred;

    const llvm::AAIsDead* liveness = Liveness(attributor);
    if (liveness != nullptr && liveness->isAssumedDead(&goal)) {
      dead_.blocks.insert(&goal);
    } else {
      Flood& flood = paths_.floods.From(start, exclusion);
      if (flood.Enters(goal, liveness)) return Answer::kYes;
      const bool free = exclusion == nullptr || !exclusion->Touches(function_);
      if (free && dominators_ != nullptr && flood.LeftDominatorOf(goal, *dominators_)) {
        return Answer::kYes;
      }
      dead_.edges.insert_range(flood.dead_edges());
      was_barred |= flood.was_barred();
    }
    return was_barred ? Answer::kBarred : Answer::kNo;
  }

  // What the answers in `open_` rest on.
  struct Dead {
    bool StillHold(const llvm::AAIsDead& liveness) const {
      return llvm::all_of(
                 edges, [&](Edge edge) { return liveness.isEdgeDead(edge.first, edge.second); }) &&
             llvm::all_of(blocks,
                          [&](const BasicBlock* each) { return liveness.isAssumedDead(each); });
    }
    void Clear() {
      edges.clear();
      blocks.clear();
    }

    llvm::DenseSet<Edge> edges;
    llvm::DenseSet<const BasicBlock*> blocks;
  };

  Paths& paths_;
  const llvm::Function& function_;
  const llvm::DominatorTree* dominators_;
  const llvm::AAIsDead* liveness_ = nullptr;
  llvm::DenseMap<uint64_t, bool> answers_;
  std::vector<Question> open_;  // Those answered No.
  Dead dead_;
};

}  // namespace

llvm::AAIntraFnReachability& NewReachability(const llvm::IRPosition& position,
                                             Attributor& attributor, Paths& paths) {
  return *new (attributor.Allocator) Reachability(position, attributor, paths);
}

}  // namespace optgym
