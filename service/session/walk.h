#ifndef OPTGYM_SERVICE_SESSION_WALK_H_
#define OPTGYM_SERVICE_SESSION_WALK_H_

#include <span>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "service/session/core.h"
#include "service/session/lease.h"
#include "service/session/retries.h"

namespace optgym {

// One call's way onward from a trail: through the cache while that knows the way, and otherwise
// through a worker, whose results it adds to the cache. It changes no session.
class Walk {
 public:
  using Specs = std::span<const ObservationSpec* const>;

  // See Lease for `owner`.
  Walk(Core& core, const Problem& problem, Trail::Ptr from, uint64_t owner,
       Cancellation& cancellation)
      : core_(core),
        problem_(problem),
        cancellation_(cancellation),
        trail_(std::move(from)),
        lease_(core, problem, owner, cancellation),
        retries_(core, problem.caller) {}

  // `wanted` are the observations that will be asked for next. A worker that runs the last action
  // takes them at the same time. With `until_done`, actions past the episode's end are no error.
  Task<Status> Apply(std::span<const Action> actions, Specs wanted, bool until_done);
  // For the sources kSession, kScratch and kFinal.
  Task<Result<Value>> Observe(const ObservationSpec& spec);
  // Call before waiting for anything else that may need a worker.
  void Pause() { lease_.Pause(); }

  const Trail::Ptr& trail() const { return trail_; }
  // Whether any action changed the state's look.
  bool changed() const { return changed_; }
  // How many actions were applied.
  int32_t taken() const { return taken_; }
  // Each text once, however many of the actions gave it.
  const std::vector<std::string>& notices() const { return notices_; }

 private:
  uint64_t Here() const { return problem_.Id(trail_->state()); }
  uint64_t KeyOf(const Action& action) const;
  uint64_t KeyOf(const ObservationSpec& spec) const;
  Status FollowCache(std::span<const Action>& actions, bool until_done);
  // Runs some of `actions`, and removes those from it.
  Task<Status> Compute(std::span<const Action>& actions, Specs wanted);
  void Record(const Action& action, Ran::Step step);
  void Extend(std::shared_ptr<const Transition> transition);
  void Notify(std::string_view notice);
  Result<Value> Record(const ObservationSpec& spec, std::variant<std::string, Error> observed);
  // Remembers a repeatable error under `key`.
  Error Fail(uint64_t key, Error error);

  Core& core_;
  const Problem& problem_;
  Cancellation& cancellation_;
  Trail::Ptr trail_;
  Lease lease_;
  Retries retries_;
  bool changed_ = false;
  int32_t taken_ = 0;
  std::vector<std::string> notices_;
  absl::flat_hash_set<uint64_t> notified_;  // Their hashes.
  bool one_by_one_ = false;                 // After a death, until its cause is known.
  int64_t crashed_at_ = -1;  // How many actions come before the last one that crashed.
  std::vector<std::pair<const ObservationSpec*, Result<Value>>> observed_;  // Of the last state.
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_SESSION_WALK_H_
