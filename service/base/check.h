#ifndef OPTGYM_SERVICE_BASE_CHECK_H_
#define OPTGYM_SERVICE_BASE_CHECK_H_

#include <cstdio>
#include <cstdlib>

namespace optgym {

[[noreturn]] inline void FailCheck(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "%s:%d: an invariant is broken: %s\n", file, line, condition);
  std::abort();
}

// Ends the process unless `condition` holds, in every build. It is for our own invariants. What a
// user, a file or a worker can get wrong is an Error instead.
#define OPTGYM_CHECK(condition) \
  ((condition) ? void() : ::optgym::FailCheck(#condition, __FILE__, __LINE__))

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BASE_CHECK_H_
