#ifndef OPTGYM_SERVICE_ENV_SHARED_TABLE_H_
#define OPTGYM_SERVICE_ENV_SHARED_TABLE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace optgym {

// A cache from hashes to short texts, which a process shares with all its later forks. It may
// forget any entry. It has no lock, so a fork may be killed at any time: each entry has a checksum,
// and one that is half written or overwritten is not found. It owns this process's mapping, whose
// pages take memory only once they are used. Runs in a worker's only thread.
class SharedTable {
 public:
  // With room for about so many entries.
  explicit SharedTable(size_t entries);
  SharedTable(const SharedTable&) = delete;
  ~SharedTable();

  std::optional<std::string> Find(uint64_t key) const;
  void Put(uint64_t key, std::string_view value);

 private:
  size_t bytes() const;
  uint64_t* LineOf(uint64_t key) const;
  char* ring() const;

  const size_t slots_;  // A power of two.
  // The slots, then how many bytes have been written to the ring, and then the ring.
  uint64_t* const words_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_ENV_SHARED_TABLE_H_
