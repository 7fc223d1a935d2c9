#ifndef OPTGYM_SERVICE_DAEMON_CACHE_CLAIMS_H_
#define OPTGYM_SERVICE_DAEMON_CACHE_CLAIMS_H_

#include <cstdint>
#include <memory>

#include "absl/container/flat_hash_map.h"
#include "service/base/async/signal.h"
#include "service/base/check.h"

namespace optgym {

// Lets calls that need the same result wait for the one that is working it out. Lives in the Loop,
// and must outlive its claims.
class Claims {
 public:
  // The claim on a key ends, and wakes those who wait, when its holder drops this.
  using Claim = std::shared_ptr<Signal>;

  explicit Claims(Loop& loop) : loop_(loop) {}

  // What to wait on. Null if nobody has claimed `key`.
  Signal* Find(uint64_t key) const {
    const auto found = claims_.find(key);
    return found == claims_.end() ? nullptr : found->second;
  }

  // Nobody else may hold `key`.
  Claim Make(uint64_t key) {
    loop_.AssertEntered();
    Claim claim(new Signal(loop_), [this, key](Signal* signal) {
      claims_.erase(key);
      delete signal;
    });
    OPTGYM_CHECK(claims_.emplace(key, claim.get()).second);
    return claim;
  }

 private:
  Loop& loop_;
  absl::flat_hash_map<uint64_t, Signal*> claims_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DAEMON_CACHE_CLAIMS_H_
