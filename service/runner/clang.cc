#include "service/runner/clang.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "service/env/names.h"

namespace optgym {
namespace {

constexpr std::string_view kHost = "x86_64-conda-linux-gnu";

// The toolchain has libstdc++'s headers only for the host. They serve other 64-bit Linux targets.
fs::path CxxHeaders(const Installation& installation) {
  std::error_code ignored;
  const fs::directory_iterator versions(installation.toolchain / "lib/gcc" / kHost, ignored);
  return versions == fs::end(versions) ? fs::path() : versions->path() / "include/c++";
}

}  // namespace

bool IsHostTarget(std::string_view target) {
  return target.empty() || (target.starts_with("x86_64-") &&
                            (target.ends_with("-linux") || target.ends_with("-linux-gnu")));
}

Result<std::vector<std::string>> ClangFor(const Installation& installation,
                                          const std::string& target, bool cxx) {
  // The map keeps __FILE__ in library headers, and so sizes, the same on every machine.
  std::vector<std::string> argv = {installation.Tool(cxx ? "clang++" : "clang"),
                                   "-fmacro-prefix-map=" + installation.toolchain.native() + "/="};
  if (IsHostTarget(target)) return argv;

  const std::string arch = target.substr(0, target.find('-'));
  const std::vector<std::string> arches = {"x86_64", "aarch64", "riscv64", "riscv32"};
  const auto plain = [](char c) { return absl::ascii_isalnum(c) || absl::StrContains("_-.", c); };
  const bool elf = (absl::StrContains(target, "-linux") && !target.ends_with("32")) ||
                   target.ends_with("-elf") || target.ends_with("-none");
  if (std::ranges::count(arches, arch) == 0 || !elf || !std::ranges::all_of(target, plain)) {
    return Error{Code::kInvalidArgument, "BAD_TARGET",
                 "unknown target " + Quote(target) +
                     "; give a triple such as \"x86_64-linux-gnu\", \"aarch64-linux-gnu\" or "
                     "\"riscv64-linux-gnu\""};
  }
  argv.insert(
      argv.end(),
      {"--no-default-config", "--target=" + target,
       "--sysroot=" + (installation.toolchain / (arch + "-conda-linux-gnu/sysroot")).native(),
       "-isystem", installation.toolchain / "include"});
  if (cxx) {
    const fs::path headers = CxxHeaders(installation);
    argv.insert(argv.end(), {"-stdlib++-isystem", headers, "-stdlib++-isystem", headers / kHost});
  }
  return argv;
}

}  // namespace optgym
