#include "service/backends/llvm/clang/commands.h"

#include <algorithm>

#include "service/backends/llvm/clang/platforms.h"
#include "service/base/names.h"

namespace optgym {
namespace {

constexpr const char* kHost = "x86_64-conda-linux-gnu";

// The toolchain has libstdc++'s headers only for the host. They serve other 64-bit Linux targets.
// The version is environment.yml's: a confined worker can't list a folder to find it.
constexpr const char* kCxxHeaders = "/lib/gcc/x86_64-conda-linux-gnu/16.2.0/include/c++";

bool Mentions(const std::string& text, const char* part) { return text.find(part) != text.npos; }

}  // namespace

Result<std::vector<std::string>> ClangFlagsFor(const std::string& toolchain,
                                               const std::string& target, bool cxx) {
  // The map keeps __FILE__ in library headers, and so sizes, the same on every machine.
  std::vector<std::string> flags = {"-fmacro-prefix-map=" + toolchain + "/="};
  if (IsHostTarget(target)) return flags;
  if (!IsKnownTarget(target)) {
    return Error{Code::kInvalidArgument, "BAD_TARGET",
                 "unknown target " + Quote(target) +
                     "; give a triple such as \"aarch64-linux-gnu\", \"thumbv7em-none-eabi\", "
                     "\"armv7a-linux-gnueabihf\", \"riscv32-unknown-elf\" or \"wasm32-wasi\""};
  }
  flags.insert(flags.end(),
               {"--no-default-config", "--target=" + target,
                "--sysroot=" + SysrootOf(toolchain, target), "-isystem", toolchain + "/include"});
  // On a bare RISC-V board, clang would look in a folder for the processor's variant.
  if (target.starts_with("riscv32"))
    flags.insert(flags.end(), {"-idirafter", SysrootOf(toolchain, target) + "/include"});
  // Debian's headers have the target's older name, of which clang warns.
  if (target.starts_with("wasm32") && Mentions(target, "-wasi"))
    flags.insert(flags.end(), {"-Wno-deprecated", "-idirafter", "/usr/include/wasm32-wasi"});
  if (cxx) {
    const std::string headers = toolchain + kCxxHeaders;
    flags.insert(flags.end(),
                 {"-stdlib++-isystem", headers, "-stdlib++-isystem", headers + "/" + kHost});
  }
  return flags;
}

Result<std::optional<BuildPlan>> CompilePlan(const std::string& toolchain,
                                             const Program::File& file, const Options& options) {
  if (LanguageOf(file.name) == Language::kIr) return {std::nullopt};
  const auto option = [&](const char* name) {
    return options.contains(name) ? options.at(name) : "";
  };
  const bool cxx = LanguageOf(file.name) == Language::kCxx;
  const std::string target = option("target").empty() ? TargetOf(file.flags) : option("target");
  OPTGYM_ASSIGN(std::vector<std::string> argv, ClangFlagsFor(toolchain, target, cxx));
  argv.insert(argv.begin(), cxx ? "clang++" : "clang");
  std::ranges::copy_if(file.flags, std::back_inserter(argv), [&](const std::string& flag) {
    if (flag.starts_with("--target=")) return false;  // ClangFlagsFor has said which.
    return !flag.starts_with("-std=") || Mentions(flag, "++") == cxx;
  });
  if (option("source_positions") == "true") {
    argv.insert(argv.end(), {"-gline-tables-only", "-fdebug-compilation-dir=."});
  }
  const std::string name = (file.name.find_first_of("-@$") == 0 ? "./" : "") + file.name;
  argv.insert(argv.end(),
              {"-" + option("level"), "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", "-w",
               "-ferror-limit=3", "-fno-crash-diagnostics", "-x", cxx ? "c++" : "c",
               file.generated ? "-" : name, "-o", std::string(BuildPlan::kFolder) + "made.bc"});
  return {
      BuildPlan{.commands = {argv},
                .output = "made.bc",
                .in_sources = true,
                .may_fork = false,
                .environment = {{"SOURCE_DATE_EPOCH", "0"}},  // Fixes __DATE__ and __TIME__.
                .activity = "compiling " + file.name,
                .failure = {Code::kInvalidArgument, "BAD_PROGRAM", file.name + " does not compile"},
                .out_of_memory = "LLVM ERROR: out of memory"}};
}

CodegenFlags CodegenFlags::Of(const std::vector<std::string>& flags) {
  CodegenFlags read;
  std::string_view before;
  for (std::string_view flag : flags) {
    if (before == "-target-cpu") read.cpu = flag;
    if (before == "-target-feature")
      read.features.append(read.features.empty() ? "" : ",").append(flag);
    before = flag;
    if (flag == "-enable-tlsdesc") read.tls_descriptors = true;
    if (flag == "-cc1") read.address_significance = std::ranges::count(flags, "-faddrsig") > 0;
    if (flag.starts_with("-debug-info-kind="))
      read.call_site_info = !flag.starts_with("-debug-info-kind=line-");
    if (!flag.starts_with("-f")) continue;
    const bool on = !flag.starts_with("-fno-");
    flag.remove_prefix(on ? 2 : 5);
    if (flag == "function-sections") read.function_sections = on;
    if (flag == "data-sections") read.data_sections = on;
    if (flag == "fast-math") read.fuse_floats = on;
    if (flag.starts_with("fp-contract=")) read.fuse_floats = flag == "fp-contract=fast";
  }
  return read;
}

}  // namespace optgym
