#ifndef OPTGYM_SERVICE_DATASETS_INSTALL_PROGRESS_H_
#define OPTGYM_SERVICE_DATASETS_INSTALL_PROGRESS_H_

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "service/base/error.h"

namespace optgym {

// Tells the user something, on a line of standard error. Thread-safe.
void Note(std::string_view text);

// Shows on standard error how far a job is: in place on a terminal, and otherwise a line every few
// seconds. For one thread at a time.
class Progress {
 public:
  enum class Unit : uint8_t { kBytes, kFiles };

  Progress(std::string job, Unit unit) : job_(std::move(job)), unit_(unit) {}
  Progress(const Progress&) = delete;
  ~Progress();

  // A `total` of 0 means that it is not known.
  void Update(int64_t done, int64_t total);

 private:
  std::string Text() const;

  const std::string job_;
  const Unit unit_;
  int64_t done_ = 0;
  int64_t total_ = 0;
  std::chrono::steady_clock::time_point shown_ = std::chrono::steady_clock::now();
};

// Calls `work` for each number below `count`, on every core that this process may use. The first
// error ends the job.
Status ForEachFile(const std::string& job, size_t count, const std::function<Status(size_t)>& work);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_INSTALL_PROGRESS_H_
