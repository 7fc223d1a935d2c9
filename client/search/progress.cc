#include "client/search/progress.h"

#include <csignal>

#include "absl/strings/str_format.h"

namespace optgym::search {

Progress::~Progress() {
  if (terminal_) absl::FPrintF(stderr, "\r\33[K");
}

void Progress::Show(double seconds, int64_t candidates, double share) {
  if (!terminal_ && seconds < shown_ + 5) return;
  shown_ = seconds;
  absl::FPrintF(stderr, "%s%s: %.0f s, %d candidates, %.3f of the baseline%s",
                terminal_ ? "\r\33[K" : "", label_, seconds, candidates, share,
                terminal_ ? "" : "\n");
}

const std::atomic<bool>& CatchInterrupts() {
  static std::atomic<bool> interrupted = false;
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { interrupted = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
  return interrupted;
}

}  // namespace optgym::search
