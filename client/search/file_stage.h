#ifndef OPTGYM_CLIENT_SEARCH_FILE_STAGE_H_
#define OPTGYM_CLIENT_SEARCH_FILE_STAGE_H_

#include <deque>
#include <memory>

#include "absl/container/flat_hash_set.h"
#include "client/search/best_candidates.h"
#include "client/search/call_flips.h"
#include "client/search/stage.h"
#include "client/search/strategy.h"

namespace optgym::search {

// Searches the choices that hold for a whole file: settings, the order of passes, and inlining.
// Each trial is one edit to the best choices so far, and each kind of edit gets time by what it has
// lately gained. It borrows the goal, the space and the chance.
class FileStage final : public Stage {
 public:
  // `space` is null where the environment has no order of passes.
  FileStage(const Goal& goal, Space* space, CallFlips flips, Chance& chance, Weighed start);

  std::optional<Trial> Next() override;
  std::optional<Trial> NextToConfirm() override;
  const Weighed& best() const override { return best_; }

 private:
  struct Edit {
    Kind kind;
    std::function<void(Choices&)> apply;
    std::function<void()> on_loss;  // May be null.
  };
  struct Yield {
    double gain = 0;
    double seconds = 0;
  };

  std::optional<Trial> NextOf(Kind kind);
  std::optional<Trial> NextSetting();
  std::optional<Trial> NextOrder();
  std::optional<Trial> NextCalls();
  // Nothing if those choices have been tried.
  std::optional<Trial> TrialOf(const Edit& edit);
  void Learn(const Edit& edit, Weighed tried, double base_cost, size_t base_edits);
  void Confirm(std::vector<CallFlips::Flip> winners);
  void Note(Kind kind, double gain, double seconds);

  const Goal& goal_;
  Chance& chance_;
  Weighed best_;
  std::vector<Edit> accepted_;
  std::deque<Edit> to_confirm_;  // They gained on other choices than today's best.
  absl::flat_hash_set<size_t> tried_;
  ByKind<Yield> yields_{};

  std::deque<Options> setting_trials_;
  CallFlips flips_;
  // Orders are ranked as if settings and inlining had gained nothing.
  BestCandidates orders_;
  std::unique_ptr<Strategy> evolve_;
};

}  // namespace optgym::search

#endif  // OPTGYM_CLIENT_SEARCH_FILE_STAGE_H_
