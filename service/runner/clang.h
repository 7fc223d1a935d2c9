#ifndef OPTGYM_SERVICE_RUNNER_CLANG_H_
#define OPTGYM_SERVICE_RUNNER_CLANG_H_

#include <cstdint>
#include <string>
#include <vector>

#include "service/runner/installation.h"

namespace optgym {

// The address space that clang's own code takes, which a limit on its memory must allow for.
inline constexpr int64_t kClangImageBytes = int64_t{512} << 20;

// Whether programs for `target`, a triple or "", run on this machine.
bool IsHostTarget(std::string_view target);

// The start of a command that compiles C, or with `cxx` C++, for `target`.
Result<std::vector<std::string>> ClangFor(const Installation& installation,
                                          const std::string& target, bool cxx);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_RUNNER_CLANG_H_
