#include "service/datasets/install/progress.h"

#include <sched.h>
#include <unistd.h>

#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/synchronization/mutex.h"

namespace optgym {
namespace {

bool OnTerminal() {
  static const bool terminal = isatty(STDERR_FILENO) != 0;
  return terminal;
}

constexpr std::string_view kClearLine = "\r\033[K";

}  // namespace

void Note(std::string_view text) {
  absl::FPrintF(stderr, "%s", absl::StrCat(OnTerminal() ? kClearLine : "", text, "\n"));
}

Progress::~Progress() {
  if (done_ > 0) Note(Text());
}

void Progress::Update(int64_t done, int64_t total) {
  done_ = done;
  total_ = total;
  const auto now = std::chrono::steady_clock::now();
  if (now - shown_ < std::chrono::milliseconds(OnTerminal() ? 100 : 5000)) return;
  shown_ = now;
  if (OnTerminal()) {
    absl::FPrintF(stderr, "%s%s", kClearLine, Text());
  } else {
    Note(Text());
  }
}

std::string Progress::Text() const {
  const auto amount = [&](int64_t number) {
    return unit_ == Unit::kFiles ? absl::StrCat(number)
                                 : absl::StrFormat("%.1f", static_cast<double>(number) / (1 << 20));
  };
  return absl::StrCat(job_, ": ", amount(done_), total_ > 0 ? " of " + amount(total_) : "",
                      unit_ == Unit::kFiles ? " files" : " MB");
}

Status ForEachFile(const std::string& job, size_t count,
                   const std::function<Status(size_t)>& work) {
  Progress progress(job, Progress::Unit::kFiles);
  absl::Mutex mutex;  // Guards `progress`, and these three.
  Status status;
  size_t next = 0;
  int64_t done = 0;
  const auto serve = [&] {
    const absl::MutexLock lock(mutex);
    while (next < count && status.ok()) {
      const size_t mine = next++;
      mutex.unlock();
      const Status outcome = work(mine);
      mutex.lock();
      if (!outcome.ok()) status = outcome;
      progress.Update(++done, static_cast<int64_t>(count));
    }
  };
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  std::vector<std::jthread> threads(CPU_COUNT(&cores));
  for (std::jthread& thread : threads) thread = std::jthread(serve);
  threads.clear();
  return status;
}

}  // namespace optgym
