#ifndef OPTGYM_SERVICE_ENV_WORKER_SHARED_SET_H_
#define OPTGYM_SERVICE_ENV_WORKER_SHARED_SET_H_

#include <cstddef>
#include <cstdint>
#include <span>

namespace optgym {

// A set of hashes that a process shares with all its forks, without locks. It may forget any. The
// hashes of one `group` are in one page, since each fork pays for the pages that it touches. It
// owns this process's mapping of those pages. Runs in a worker's only thread.
class SharedSet {
 public:
  explicit SharedSet(size_t pages);
  SharedSet(const SharedSet&) = delete;
  ~SharedSet();

  bool Contains(uint64_t group, uint64_t hash) const;
  void Insert(uint64_t group, uint64_t hash);

 private:
  // Where `hash` may be. Empty if there was no memory.
  std::span<uint64_t> SlotsOf(uint64_t group, uint64_t hash) const;

  const size_t pages_;  // A power of two.
  uint64_t* slots_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_ENV_WORKER_SHARED_SET_H_
