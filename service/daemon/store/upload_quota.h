#ifndef OPTGYM_SERVICE_DAEMON_STORE_UPLOAD_QUOTA_H_
#define OPTGYM_SERVICE_DAEMON_STORE_UPLOAD_QUOTA_H_

#include <map>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "service/base/files/files.h"
#include "service/daemon/ops/limits/limits.h"

namespace optgym {

// Keeps uploads within --max-uploads-mb, and each caller within its share of that since the daemon
// started. It borrows `limits`. Thread-safe; it may block.
class UploadQuota {
 public:
  UploadQuota(const Limits& limits, std::vector<fs::path> stores)
      : limits_(limits), stores_(std::move(stores)) {}

  // Call before what is in `staged` is stored.
  Status Charge(Caller caller, const fs::path& staged);

 private:
  const Limits& limits_;
  const std::vector<fs::path> stores_;
  absl::Mutex mutex_;
  Clock::time_point measure_at_
      ABSL_GUARDED_BY(mutex_);  // Other daemons, and the operator, change the stores too.
  int64_t bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  std::map<Caller, int64_t> charged_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DAEMON_STORE_UPLOAD_QUOTA_H_
