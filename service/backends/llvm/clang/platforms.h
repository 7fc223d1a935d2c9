#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_CLANG_PLATFORMS_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_CLANG_PLATFORMS_H_

#include <string>
#include <vector>

namespace optgym {

// What this machine has installed for other targets: C libraries, where Debian's packages put them,
// and emulators. docs/targets.md lists the packages. The first call looks at the disk, so a backend
// makes one before it is confined.

// Whether optgym can compile for `target`, a triple as a user writes it.
bool IsKnownTarget(const std::string& target);

// The folder for clang's --sysroot. It may not be there, and there are then no system headers.
std::string SysrootOf(const std::string& toolchain, const std::string& target);

// The processor that a module's code is for.
struct Processor {
  std::string triple;    // In LLVM's normal form.
  std::string features;  // As in "+m,+c".
  std::string abi;       // On RISC-V, as in "ilp32".
};

// How a program for another machine is linked and run here. It is a plain value.
struct Platform {
  bool has_libraries() const { return !libraries.empty(); }

  std::vector<std::string> driver;     // clang's flags for a link.
  std::vector<std::string> start;      // The code that calls `main`, where clang would not find it.
  std::vector<std::string> libraries;  // Arguments that the linker itself takes too.
  std::string script;                  // The text of a linker script, for a bare board.
  std::vector<std::string> emulator;   // See BuildPlan.
  int64_t emulator_bytes = 0;
};

Platform PlatformOf(const std::string& toolchain, const Processor& processor);

// All that Platform::emulator may start with.
std::vector<std::string> EmulatorNames();

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_CLANG_PLATFORMS_H_
