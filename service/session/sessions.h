#ifndef OPTGYM_SERVICE_SESSION_SESSIONS_H_
#define OPTGYM_SERVICE_SESSION_SESSIONS_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "service/session/episode.h"

namespace optgym {

// The open episodes, by name. Calls on one session take effect in the order in which they were
// made. Lives in the Loop.
class Sessions {
 public:
  using Answer = Task<Result<Timestep>>;

  explicit Sessions(Core& core) : core_(core) {}

  // A session is there only for the caller that opened it. It holds `attachment` until it ends.
  Answer Open(Episode episode, Cancellation& cancellation, std::shared_ptr<void> attachment = {});
  Answer Step(const std::string& name, const std::vector<RequestedAction>& actions,
              std::optional<int32_t> expected_step, Cancellation& cancellation,
              const Report* instead = nullptr);
  Answer Observe(const std::string& name, const std::vector<std::string>& observations,
                 Cancellation& cancellation);
  Answer Fork(const std::string& name, Cancellation& cancellation,
              std::shared_ptr<void> attachment = {});
  Answer Close(const std::string& name, Cancellation& cancellation);

  void DropExpired();
  int64_t size() const { return std::ssize(sessions_); }

 private:
  struct Session;
  struct Turn;

  Task<Result<Turn>> TakeTurn(const std::string& name, Cancellation& cancellation);
  Status CheckRoom(Caller caller);

  Core& core_;
  absl::flat_hash_map<std::string, std::shared_ptr<Session>> sessions_;
  absl::flat_hash_map<Caller, int64_t> counts_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_SESSION_SESSIONS_H_
