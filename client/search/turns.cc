#include "client/search/turns.h"

#include <algorithm>

namespace optgym::search {
namespace {

constexpr double kFirstShare = 1.0 / 3;
// Doubling a search's time brings about this share of what it has gained so far.
constexpr double kGainOfDoubling = 0.15;
// One that has gained nothing yet is taken to have gained this share of its cost.
constexpr double kLeastHope = 0.01;

}  // namespace

Turns::Turns(size_t programs, double seconds_each)
    : accounts_(programs),
      first_(seconds_each * (programs > 1 ? kFirstShare : 1)),
      left_((seconds_each - first_) * static_cast<double>(programs)) {}

std::optional<Turns::Turn> Turns::Next() {
  if (begun_ < accounts_.size()) return Turn{begun_++, first_};
  const auto chosen = std::ranges::max_element(accounts_, {}, &Account::prospect);
  if (left_ < first_ / 2 || chosen->prospect < 0) return std::nullopt;
  // A turn goes over the file's choices and then the functions', so a short one is of little use.
  const double seconds = left_ < 2 * chosen->seconds ? left_ : chosen->seconds;
  left_ -= seconds;
  chosen->prospect = -1;
  return Turn{static_cast<size_t>(chosen - accounts_.begin()), seconds};
}

void Turns::Note(const Turn& turn, double baseline, double best) {
  Account& account = accounts_[turn.program];
  const double usual = kGainOfDoubling * std::max(baseline - best, kLeastHope * baseline);
  const double last = account.seconds == 0 ? usual : baseline - best - account.gain;
  account.seconds += turn.seconds;
  account.gain = baseline - best;
  account.prospect = std::max(usual + last, 0.0) / 2 / account.seconds;
}

}  // namespace optgym::search
