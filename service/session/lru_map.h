#ifndef OPTGYM_SERVICE_SESSION_LRU_MAP_H_
#define OPTGYM_SERVICE_SESSION_LRU_MAP_H_

#include <cstdint>
#include <list>
#include <utility>

#include "absl/container/flat_hash_map.h"

namespace optgym {

// A map from hashes that forgets its longest unused entries to keep their weight within a bound.
template <typename T>
class LruMap {
 public:
  explicit LruMap(int64_t capacity) : capacity_(capacity) {}

  // Valid until the next Put or Erase.
  const T* Find(uint64_t key) {
    const auto found = index_.find(key);
    if (found == index_.end()) return nullptr;
    entries_.splice(entries_.end(), entries_, found->second);
    return &found->second->value;
  }

  // An entry that would take over a quarter of the capacity is not worth what it would push out.
  void Put(uint64_t key, T value, int64_t weight) {
    Erase(key);
    if (weight > capacity_ / 4) return;
    index_[key] = entries_.insert(entries_.end(), {key, weight, std::move(value)});
    weight_ += weight;
    while (weight_ > capacity_) Erase(entries_.front().key);
  }

  void Erase(uint64_t key) {
    if (const auto node = index_.extract(key)) {
      weight_ -= node.mapped()->weight;
      entries_.erase(node.mapped());
    }
  }

  void Clear() {
    while (!entries_.empty()) Erase(entries_.front().key);
  }

  int64_t weight() const { return weight_; }

 private:
  struct Entry {
    uint64_t key;
    int64_t weight;
    T value;
  };

  const int64_t capacity_;
  int64_t weight_ = 0;
  std::list<Entry> entries_;  // The longest unused first.
  absl::flat_hash_map<uint64_t, typename std::list<Entry>::iterator> index_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_SESSION_LRU_MAP_H_
