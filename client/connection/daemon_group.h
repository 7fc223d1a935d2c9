#ifndef OPTGYM_CLIENT_CONNECTION_DAEMON_GROUP_H_
#define OPTGYM_CLIENT_CONNECTION_DAEMON_GROUP_H_

#include <functional>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "client/connection/connection.h"

namespace optgym {

// Daemons that share one job. Each must be given the job's programs. Thread-safe; calls block.
class DaemonGroup {
 public:
  // With no `addresses`, it is the one daemon of `flags`.
  static Result<std::unique_ptr<DaemonGroup>> Open(ConnectionFlags flags,
                                                   const std::vector<std::string>& addresses);

  const Connection& first() const { return members_.front().connection; }
  int64_t cores() const;

  // Gives it to all of them.
  Result<std::string> AddBenchmark(const v1::AddBenchmarkRequest& request);

  // Has the least busy one do `work`. One that is unavailable is given no more, and another does
  // the work, as long as there is another.
  Status Share(const std::function<Status(const Connection&)>& work);

 private:
  struct Member {
    Connection connection;
    std::string address;
    int64_t cores = 1;
    int64_t calls = 0;  // These two are guarded by `mutex_`.
    bool lost = false;
  };

  // Whether the work should be tried again elsewhere.
  bool Lose(Member& member, const Status& status) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  std::vector<Member> members_;
  absl::Mutex mutex_;
};

}  // namespace optgym

#endif  // OPTGYM_CLIENT_CONNECTION_DAEMON_GROUP_H_
