#include "client/search/explore.h"

#include <condition_variable>
#include <thread>

#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"

namespace optgym::search {
namespace {

constexpr auto kShowEvery = std::chrono::milliseconds(100);
constexpr int kMostRepeatsInARow = 1000;  // A small space has then been tried in full.
constexpr int kTimeBetweenChecks = 20;    // In the times that a check takes.
constexpr int kSecondOpinionRuns = 11;

class Explorer {
 public:
  explicit Explorer(const Exploration& exploration) : it_(exploration) {}

  Status Run() {
    // One more than the cores, since each spends some time between candidates. Timed runs take
    // turns.
    std::vector<std::jthread> lanes(it_.judge.goal().timed ? 2 : it_.judge.goal().cores + 1);
    std::unique_lock lock(mutex_);
    lanes_ = lanes.size();
    for (std::jthread& lane : lanes) lane = std::jthread([this] { Lane(); });
    while (!changed_.wait_for(lock, kShowEvery, [&] { return lanes_ == 0; })) {
      if (it_.budget.interrupted) it_.judge.Interrupt();
      it_.show(it_.ledger);
    }
    return status_;
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  std::optional<Candidate> Take(Lock& lock) {
    for (int repeats = 0; status_.ok() && !it_.budget.spent() && repeats < kMostRepeatsInARow;) {
      std::optional<Candidate> candidate = it_.strategy.Next();
      if (!candidate) {
        if (outstanding_ == 0) break;
        changed_.wait(lock);
      } else if (tried_.insert(absl::HashOf(*candidate)).second || !it_.strategy.skips_repeats()) {
        return candidate;
      } else {
        ++repeats;
      }
    }
    return std::nullopt;
  }

  void Lane() {
    Lock lock(mutex_);
    while (const std::optional<Candidate> candidate = Take(lock)) {
      ++outstanding_;
      if (const Status status = Try(*candidate, lock); !status.ok()) status_ = status;
      --outstanding_;
      changed_.notify_all();
    }
    --lanes_;
    changed_.notify_all();
  }

  static auto Unlocked(Lock& lock, auto work) {
    lock.unlock();
    auto result = work();
    lock.lock();
    return result;
  }

  Status Try(const Candidate& candidate, Lock& lock) {
    const Clock::time_point deadline = std::min(it_.budget.end, Clock::now() + it_.patience);
    OPTGYM_ASSIGN(Scored scored,
                  Unlocked(lock, [&] { return it_.judge.Score(candidate, deadline); }));
    if (scored.cost < it_.ledger.best()[0].cost && !it_.budget.spent()) {
      OPTGYM_TRY(it_.judge.goal().timed ? TimeAgain(scored, lock) : Check(scored, lock));
    }
    it_.ledger.Add(scored);
    it_.strategy.Learn(scored);
    return {};
  }

  // Most that look quickest were lucky.
  Status TimeAgain(Scored& scored, Lock& lock) {
    const auto ratio =
        Unlocked(lock, [&] { return it_.judge.Time(scored.candidate, kSecondOpinionRuns); });
    scored.cost = ratio.ok() ? ratio->estimate : INFINITY;
    return {};
  }

  // Now and then, so that little time goes into the kin of a miscompile. After one, every time.
  Status Check(Scored& scored, Lock& lock) {
    const Clock::time_point began = Clock::now();
    if (!it_.checks || (it_.ledger.rejected().empty() && began < check_at_)) return {};
    check_at_ = Clock::time_point::max();
    OPTGYM_ASSIGN(const bool sound,
                  Unlocked(lock, [&] { return IsSound(it_.judge, scored.candidate); }));
    check_at_ = Clock::now() + kTimeBetweenChecks * (Clock::now() - began);
    sound ? it_.ledger.Accept(scored) : it_.ledger.Reject(scored);
    if (!sound) scored.cost = INFINITY;
    return {};
  }

  const Exploration& it_;
  std::mutex mutex_;
  std::condition_variable changed_;
  absl::flat_hash_set<size_t> tried_;
  size_t lanes_ = 0;
  int outstanding_ = 0;
  Clock::time_point check_at_ = Clock::now() + std::chrono::seconds(2);
  Status status_;
};

}  // namespace

Status Explore(const Exploration& exploration) { return Explorer(exploration).Run(); }

Result<bool> IsSound(Judge& judge, const Candidate& candidate) {
  const auto checked = judge.Observe(candidate, {"OutputCheck"});
  if (!checked.ok() && checked.error().reason == "RPC_FAILED") return checked.error();
  return checked.ok();
}

}  // namespace optgym::search
