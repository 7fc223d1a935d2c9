#ifndef OPTGYM_SERVICE_SESSION_RETRIES_H_
#define OPTGYM_SERVICE_SESSION_RETRIES_H_

#include <string>

#include "service/session/core.h"
#include "service/worker/protocol.h"

namespace optgym {

// Decides, for one piece of work, whether to try again after its worker dies.
class Retries {
 public:
  Retries(Core& core, Caller caller) : core_(core), caller_(caller) {}

  // `reply` is an Error or LastWords, and `work` names what was under way. Succeeds if the work
  // should be tried in another worker: after a kill from outside, or its first crash.
  Status After(const Reply& reply, const std::string& work);

  // Forgets earlier deaths, because the work has got further.
  void Progress() { kills_ = crashes_ = 0; }

 private:
  Core& core_;
  Caller caller_;
  int kills_ = 0;
  int crashes_ = 0;
};

// What a line of the log starts with, to say whose work it was.
std::string LogPrefix(Caller caller);

// Why `work` failed.
Error Explain(const LastWords& words, const std::string& work, const Limits& limits);

// Whether the same work would fail in the same way again.
bool IsRepeatable(const Error& error);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_SESSION_RETRIES_H_
