#include "service/backends/llvm/clang/commands.h"

#include <algorithm>
#include <cctype>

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
  const std::string arch = target.substr(0, target.find('-'));
  const std::vector<std::string> arches = {"x86_64", "aarch64", "riscv64", "riscv32"};
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) || c == '_' || c == '-' || c == '.';
  };
  const bool elf = (Mentions(target, "-linux") && !target.ends_with("32")) ||
                   target.ends_with("-elf") || target.ends_with("-none");
  const bool thumb = arch.starts_with("thumbv") &&
                     (target.ends_with("-none-eabi") || target.ends_with("-none-eabihf"));
  if (!(thumb || (std::ranges::count(arches, arch) > 0 && elf)) ||
      !std::ranges::all_of(target, plain)) {
    return Error{Code::kInvalidArgument, "BAD_TARGET",
                 "unknown target " + Quote(target) +
                     "; give a triple such as \"x86_64-linux-gnu\", \"aarch64-linux-gnu\", "
                     "\"riscv64-linux-gnu\" or \"thumbv7em-none-eabi\""};
  }
  flags.insert(flags.end(), {"--no-default-config", "--target=" + target,
                             "--sysroot=" + toolchain + "/" + arch + "-conda-linux-gnu/sysroot",
                             "-isystem", toolchain + "/include"});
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

BuildPlan LinkPlan(const LinkSettings& settings, const std::string& sanitizer) {
  std::vector<std::string> argv = {"ld.lld", "program.o", "--threads=1", "--entry=0",
                                   "--unresolved-symbols=ignore-all"};
  if (settings.for_host) {
    argv = {settings.cxx ? "clang++" : "clang", "program.o"};
    for (const std::string& library : settings.libraries) argv.push_back("-l" + library);
    if (!settings.complete) argv.emplace_back("-Wl,--unresolved-symbols=ignore-all");
    if (!sanitizer.empty()) argv.push_back("-fsanitize=" + sanitizer);
  }
  argv.insert(argv.end(), {settings.position_independent ? "-pie" : "-no-pie", "-o", "program"});
  return {
      .input = "program.o",
      .commands = {argv},
      .output = "program",
      .activity = "linking",
      .failure = {Code::kFailedPrecondition, "LINK_FAILED",
                  "the program does not link; it may lack `main`, or a library in its flags, as "
                  "in -lm. The linker says"}};
}

BuildPlan LinkedSizePlan(const LinkSettings& settings) {
  BuildPlan plan = LinkPlan(settings, "");
  plan.commands.push_back({"llvm-size", plan.output});
  plan.output.clear();
  return plan;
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
