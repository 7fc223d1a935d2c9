#include "client/search/explore.h"

#include <thread>

#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"
#include "absl/synchronization/mutex.h"

namespace optgym::search {
namespace {

constexpr auto kShowEvery = absl::Milliseconds(100);
constexpr int kMostRepeatsInARow = 1000;  // A small space has then been tried in full.
constexpr int kTimeBetweenChecks = 20;    // As a multiple of the time that a check takes.
constexpr int kSecondOpinionRuns = 11;

// Runs one Exploration on several threads, its *lanes*. It borrows the exploration. The lock also
// guards that one's Strategy and BestCandidates, and is let go only while the daemon works.
class Explorer {
 public:
  explicit Explorer(const Exploration& exploration) : it_(exploration) {}

  Status Run() {
    // One more than the cores, since each spends some time between candidates. Timed runs take
    // turns.
    std::vector<std::jthread> lanes(it_.judge.goal().hints.timed() ? 2
                                                                   : it_.judge.goal().cores + 1);
    const absl::MutexLock lock(mutex_);
    lanes_ = lanes.size();
    for (std::jthread& lane : lanes) lane = std::jthread([this] { Lane(); });
    while (lanes_ > 0) {
      if (!ended_.WaitWithTimeout(&mutex_, kShowEvery)) continue;
      if (it_.budget.interrupted) it_.judge.Interrupt();
      it_.show(it_.record);
    }
    return status_;
  }

 private:
  std::optional<Candidate> Take() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    for (int repeats = 0; status_.ok() && !it_.budget.spent() && repeats < kMostRepeatsInARow;) {
      std::optional<Candidate> candidate = it_.strategy.Next();
      if (!candidate) {
        if (outstanding_ == 0) break;
        changed_.Wait(&mutex_);
      } else if (tried_.insert(absl::HashOf(*candidate)).second || !it_.strategy.skips_repeats()) {
        return candidate;
      } else {
        ++repeats;
      }
    }
    return std::nullopt;
  }

  void Lane() {
    const absl::MutexLock lock(mutex_);
    while (const std::optional<Candidate> candidate = Take()) {
      ++outstanding_;
      if (const Status status = Try(*candidate); !status.ok()) status_ = status;
      --outstanding_;
      changed_.SignalAll();
    }
    --lanes_;
    ended_.Signal();
    changed_.SignalAll();
  }

  auto Unlocked(auto work) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    mutex_.unlock();
    auto result = work();
    mutex_.lock();
    return result;
  }

  Status Try(const Candidate& candidate) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    const Clock::time_point deadline = std::min(it_.budget.end, Clock::now() + it_.patience);
    OPTGYM_ASSIGN(Scored scored, Unlocked([&] { return it_.judge.Score(candidate, deadline); }));
    if (scored.cost < it_.record.best()[0].cost && !it_.budget.spent()) {
      OPTGYM_TRY(it_.judge.goal().hints.timed() ? TimeAgain(scored) : Check(scored));
    }
    it_.record.Add(scored);
    it_.strategy.Learn(scored);
    return {};
  }

  // Most candidates that look quickest were only lucky in their timing.
  Status TimeAgain(Scored& scored) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    const auto ratio =
        Unlocked([&] { return it_.judge.Time(scored.candidate, kSecondOpinionRuns); });
    scored.cost = ratio.ok() ? ratio->estimate : INFINITY;
    return {};
  }

  // A new best is checked now and then, so that little time goes into variants of a miscompile.
  // Once one has been found, it is checked every time.
  Status Check(Scored& scored) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    const Clock::time_point began = Clock::now();
    if (!it_.checks || (it_.record.rejected().empty() && began < check_at_)) return {};
    check_at_ = Clock::time_point::max();
    OPTGYM_ASSIGN(const bool sound, Unlocked([&] { return IsSound(it_.judge, scored.candidate); }));
    check_at_ = Clock::now() + kTimeBetweenChecks * (Clock::now() - began);
    sound ? it_.record.Accept(scored) : it_.record.Reject(scored);
    if (!sound) scored.cost = INFINITY;
    return {};
  }

  const Exploration& it_;
  absl::Mutex mutex_;
  absl::CondVar changed_;  // A candidate has been tried, or a lane has ended.
  absl::CondVar ended_;    // A lane has ended.
  absl::flat_hash_set<size_t> tried_ ABSL_GUARDED_BY(mutex_);
  size_t lanes_ ABSL_GUARDED_BY(mutex_) = 0;
  int outstanding_ ABSL_GUARDED_BY(mutex_) = 0;
  Clock::time_point check_at_ ABSL_GUARDED_BY(mutex_) = Clock::now() + std::chrono::seconds(2);
  Status status_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace

Status Explore(const Exploration& exploration) { return Explorer(exploration).Run(); }

Result<bool> IsSound(Judge& judge, const Candidate& candidate) {
  const auto checked = judge.Observe(candidate, {judge.goal().hints.check()});
  if (!checked.ok() && checked.error().reason == "RPC_FAILED") return checked.error();
  return checked.ok();
}

}  // namespace optgym::search
