#ifndef OPTGYM_CLIENT_SEARCH_PROGRESS_H_
#define OPTGYM_CLIENT_SEARCH_PROGRESS_H_

#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <string>

namespace optgym::search {

// Shows how far a search is: in one line that is rewritten on a terminal, and elsewhere in a line
// every few seconds. For one thread.
class Progress {
 public:
  explicit Progress(std::string label) : label_(std::move(label)) {}
  Progress(const Progress&) = delete;
  ~Progress();

  // `share` is the best cost over the baseline's.
  void Show(double seconds, int64_t candidates, double share);

 private:
  const std::string label_;
  const bool terminal_ = isatty(STDERR_FILENO) != 0;
  double shown_ = 0;
};

// From now on, the first Ctrl-C only sets the result, and a second ends the program.
const std::atomic<bool>& CatchInterrupts();

}  // namespace optgym::search

#endif  // OPTGYM_CLIENT_SEARCH_PROGRESS_H_
