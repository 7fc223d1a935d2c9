#ifndef OPTGYM_CLIENT_SEARCH_FUNCTION_STAGE_H_
#define OPTGYM_CLIENT_SEARCH_FUNCTION_STAGE_H_

#include <deque>
#include <map>

#include "client/search/stage.h"

namespace optgym::search {

// Searches each function's own passes and settings, after the file's. A trial makes one more move
// on many functions at once, and each function that gains by it keeps it. So one compilation scores
// as many candidates as there are functions. It borrows the chance.
class FunctionStage final : public Stage {
 public:
  // `proven` are moves that gained after other choices for the file. They are tried first.
  FunctionStage(const Goal& goal, Chance& chance, Weighed start, const Moves& proven);

  std::optional<Trial> Next() override;
  std::optional<Trial> NextToConfirm() override;
  const Weighed& best() const override { return best_; }

  // Makes it go on, after it has given up for lack of gains.
  void Persist() { barren_ = 0; }

 private:
  struct Idea {
    Move move;              // Without its functions.
    int64_t tried_at = -1;  // The number of moves that had been accepted.
  };

  void Add(Move move);
  size_t Choose();
  Move Compose();
  std::optional<Trial> TrialOf(size_t idea);

  Chance& chance_;
  Weighed best_;
  std::vector<Idea> ideas_;
  size_t next_ = 0;  // The first idea that has not had a trial.
  Moves passes_;     // These two are what new ideas are made of.
  Moves settings_;
  std::vector<size_t> winners_;
  std::map<std::string, int64_t> changed_at_;
  std::deque<Move> to_confirm_;
  bool confirming_ = false;
  int64_t barren_ = 0;  // Trials since the last gain.
};

}  // namespace optgym::search

#endif  // OPTGYM_CLIENT_SEARCH_FUNCTION_STAGE_H_
