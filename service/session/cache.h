#ifndef OPTGYM_SERVICE_SESSION_CACHE_H_
#define OPTGYM_SERVICE_SESSION_CACHE_H_

#include <cstdint>
#include <memory>
#include <variant>

#include "absl/container/flat_hash_map.h"
#include "service/async/signal.h"
#include "service/session/lru_map.h"
#include "service/session/trail.h"
#include "service/session/value.h"

namespace optgym {

// The transition cache: what each action does in each state, and each state's observations, within
// a bound on memory. States are known by content, so episodes that meet share all that follows.
// Lives in the Loop.
class Cache {
 public:
  // An action that left the state as it was.
  struct SelfLoop {
    std::shared_ptr<const std::vector<std::string>> notices;  // Null if it gave none.
  };
  using Entry = std::variant<SelfLoop, std::shared_ptr<const Transition>, Value,
                             std::shared_ptr<const Error>>;

  // While it lives, others wait for its key rather than compute the same.
  using Claim = std::shared_ptr<Signal>;

  Cache(Loop& loop, int64_t bytes) : loop_(loop), enabled_(bytes > 0), entries_(bytes) {}

  // `state` comes from Problem::Id.
  static uint64_t Key(uint64_t state, const Action& action);
  static uint64_t Key(uint64_t state, std::string_view observation);

  const Entry* Find(uint64_t key) { return entries_.Find(key); }
  void Put(uint64_t key, Entry entry);
  void Erase(uint64_t key) { entries_.Erase(key); }

  // Notified when the claim on `key` ends. Null if there is none.
  Signal* Claimed(uint64_t key);
  Claim MakeClaim(uint64_t key);

  bool enabled() const { return enabled_; }
  int64_t bytes() const { return entries_.weight(); }

 private:
  Loop& loop_;
  const bool enabled_;
  LruMap<Entry> entries_;
  absl::flat_hash_map<uint64_t, Signal*> claims_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_SESSION_CACHE_H_
