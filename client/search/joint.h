#ifndef OPTGYM_CLIENT_SEARCH_JOINT_H_
#define OPTGYM_CLIENT_SEARCH_JOINT_H_

#include <memory>

#include "client/search/file_stage.h"
#include "client/search/function_stage.h"
#include "client/search/lanes.h"
#include "client/search/shared_functions.h"

namespace optgym::search {

// What a search has spent on one Kind of choice.
struct Effort {
  int64_t scored = 0;  // Choices that were judged. One compilation judges many.
  double seconds = 0;  // Summed over the lanes.
};

// The strategy `joint`, for one program. It goes back and forth between the choices for the whole
// file and those for single functions, and can be taken up again. It borrows all that its Setup
// refers to. For one thread.
class JointSearch {
 public:
  struct Setup {
    Judge& judge;
    Space& space;
    uint64_t seed;
    Clock::duration patience;  // For one trial.
    bool checks;               // Whether the program can be run, to check its output.
    Moves saved;               // Choices to go on from. May be empty.
    const FunctionSet& shared;
    // For a cost that is no sum over functions: that of the linked program, which is infinite if it
    // does not link. Gains then count only where this bears them out. May be null.
    std::function<Result<double>(const Moves&)> link;
    FunctionSet dropped;  // The link drops these, so they cost nothing.
  };

  explicit JointSearch(Setup setup) : setup_(std::move(setup)), chance_(setup_.seed) {}

  // Measures where it starts from.
  Status Begin();
  // `show` is called a few times a second.
  Status Run(const Budget& budget, const std::function<void()>& show);

  // The best choices so far under which the program has done nothing wrong.
  const Weighed& best() const { return sound_; }
  // The best cost so far, checked or not, as a share of the first.
  double share() const { return least_ / first_cost_; }
  int64_t compilations() const { return compilations_; }
  const ByKind<Effort>& efforts() const { return efforts_; }
  const std::vector<Moves>& rejected() const { return rejected_; }

 private:
  Result<Weighed> Weigh(Choices choices);
  // Adds the cost of the shared functions that the baseline has and `parts` lacks, and takes out
  // that of the dropped ones.
  void ChargeAsLinked(Parts& parts) const;
  Status StartFrom(const Weighed& weighed);
  Status RunFileStage(const Budget& budget, const std::function<void()>& show);
  Status RunStage(Stage& stage, const Budget& budget, const std::function<void()>& show);
  // With `lanes`, these two wait for the daemon outside its lock.
  Status Try(const Stage& stage, Stage::Trial& trial, Lanes* lanes);
  Result<bool> Check(const Moves& moves, Parts& parts, Lanes* lanes);
  // Keeps the best of the stages' choices that passes the check.
  Status Settle();

  const Setup setup_;
  Chance chance_;
  Weighed sound_;
  std::unique_ptr<FileStage> of_file_;
  std::unique_ptr<FunctionStage> of_functions_;
  double functions_start_ = 0;                  // The file's cost when that stage began.
  std::map<std::string, double> shared_costs_;  // In the baseline.
  double first_cost_ = 1;
  double least_ = 1;
  int64_t compilations_ = 0;
  ByKind<Effort> efforts_{};
  std::vector<Moves> rejected_;
  Clock::time_point check_at_ = Clock::now() + std::chrono::seconds(2);
  bool wary_ = false;      // A check has failed, so every gain is checked.
  bool in_doubt_ = false;  // The stages may hold wrong choices, so they wait for Settle.
};

}  // namespace optgym::search

#endif  // OPTGYM_CLIENT_SEARCH_JOINT_H_
