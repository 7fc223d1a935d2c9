#ifndef OPTGYM_SERVICE_DAEMON_CACHE_TRANSITION_H_
#define OPTGYM_SERVICE_DAEMON_CACHE_TRANSITION_H_

#include <cstdint>
#include <string>

#include "service/env/state.h"

namespace optgym {

// An action that changed the state, and the state that it led to. The cache and the histories of
// episodes share it.
struct Transition {
  Action action;
  State state;
  std::string recipe;
  int64_t micros = 0;           // What replaying it costs.
  mutable bool shared = false;  // More than one episode has been here. Only for use in the Loop.
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DAEMON_CACHE_TRANSITION_H_
