#ifndef OPTGYM_SERVICE_DAEMON_CACHE_KEYED_HASH_H_
#define OPTGYM_SERVICE_DAEMON_CACHE_KEYED_HASH_H_

#include <cstdint>
#include <string_view>
#include <vector>

namespace optgym {

// A hash that nobody outside this process can predict. Callers and their workers choose much of
// what keys are made of, and must not be able to aim at another caller's. Thread-safe.
uint64_t KeyedHash(const std::vector<std::string_view>& parts);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DAEMON_CACHE_KEYED_HASH_H_
