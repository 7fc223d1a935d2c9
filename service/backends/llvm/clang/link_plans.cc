#include "service/backends/llvm/clang/link_plans.h"

#include <algorithm>
#include <array>

#include "service/env/compilation_session.h"

namespace optgym {
namespace {

using Arguments = std::vector<std::string>;

// Those of Program::link that clang's driver must see itself.
constexpr std::array kForDriver = {"-static", "-shared", "-pie", "-no-pie", "-nostartfiles"};

std::string InFolder(const char* name) { return std::string(BuildPlan::kFolder) + name; }

void Append(Arguments& words, const Arguments& more) {
  words.insert(words.end(), more.begin(), more.end());
}

Arguments LinkerFor(const LinkSettings& settings) {
  return {settings.processor.triple.starts_with("wasm") ? "wasm-ld" : "ld.lld", "--threads=1"};
}

Arguments LibrariesOf(const LinkSettings& settings) {
  Arguments words;
  for (const std::string& library : settings.libraries) words.push_back("-l" + library);
  return words;
}

// With no library, and with symbols left undefined.
Arguments Alone(const LinkSettings& settings) {
  Arguments argv = LinkerFor(settings);
  Append(argv, {InFolder(kProgramObject), "--unresolved-symbols=ignore-all"});
  Append(argv, argv[0] == "wasm-ld"
                   ? Arguments{"--no-entry", "--no-gc-sections"}
                   : Arguments{"--entry=0", settings.position_independent ? "-pie" : "-no-pie"});
  return argv;
}

// With the program's own flags and files, and no others.
Arguments Directly(const LinkSettings& settings, const Platform& platform) {
  Arguments argv = LinkerFor(settings);
  if (!settings.Has(kProgramObject)) argv.push_back(InFolder(kProgramObject));
  for (const std::string& flag : settings.flags) {
    if (flag == "-nostdlib" || flag == "-nostartfiles") continue;
    argv.push_back(flag == kProgramObject ? InFolder(kProgramObject) : flag);
  }
  std::ranges::copy_if(platform.libraries, std::back_inserter(argv),
                       [](const std::string& word) { return word.starts_with("-L"); });
  Append(argv, LibrariesOf(settings));
  return argv;
}

Arguments ByDriver(const LinkSettings& settings, const Platform& platform, BuildPlan& plan) {
  Arguments argv = {settings.cxx ? "clang++" : "clang", InFolder(kProgramObject)};
  if (settings.for_host) {
    argv.emplace_back(settings.position_independent ? "-pie" : "-no-pie");
  } else {
    argv.emplace_back("--no-default-config");
    Append(argv, platform.driver);
  }
  if (!settings.for_host || !settings.flags.empty())
    Append(argv, {"-fuse-ld=lld", "-Wl,--threads=1"});
  if (!settings.Has("-nostartfiles")) Append(argv, platform.start);
  if (!platform.script.empty() && !settings.Has("-T")) {
    plan.files["board.ld"] = platform.script;
    Append(argv, {"-T", InFolder("board.ld")});
  }
  for (const std::string& flag : settings.flags) {
    if (std::ranges::count(kForDriver, flag) == 0) argv.emplace_back("-Xlinker");
    argv.push_back(flag);
  }
  Append(argv, LibrariesOf(settings));
  Append(argv, platform.libraries);
  if (!settings.complete) argv.emplace_back("-Wl,--unresolved-symbols=ignore-all");
  return argv;
}

Platform PlatformFor(const LinkSettings& settings) {
  if (settings.for_host || (!settings.with_platform && settings.flags.empty())) return {};
  return PlatformOf(ToolchainFolder(), settings.processor);
}

// Gives what `tool` prints of the program.
BuildPlan Inspecting(BuildPlan plan, Arguments tool) {
  tool.push_back(InFolder(plan.output.c_str()));
  plan.commands.push_back(std::move(tool));
  plan.output.clear();
  return plan;
}

// A program with no flags of its own is linked as by a user who counts bytes.
BuildPlan ForFewBytes(LinkSettings settings) {
  if (!settings.flags.empty()) return LinkPlan(settings, "");
  settings.with_platform = settings.has_main;
  BuildPlan plan = LinkPlan(settings, "");
  if (settings.has_main && plan.commands[0][0].starts_with("clang"))
    plan.commands[0].emplace_back("-Wl,--gc-sections");
  return plan;
}

}  // namespace

bool LinkSettings::Has(std::string_view flag) const { return std::ranges::count(flags, flag) > 0; }

bool CanRun(const LinkSettings& settings) {
  return settings.for_host || PlatformFor(settings).has_libraries();
}

BuildPlan LinkPlan(const LinkSettings& settings, const std::string& sanitizer) {
  const Platform platform = PlatformFor(settings);
  BuildPlan plan{
      .input = kProgramObject,
      .output = "program",
      .emulator = platform.emulator,
      .emulator_bytes = platform.emulator_bytes,
      .in_sources = !settings.flags.empty(),
      .activity = "linking",
      .failure = {Code::kFailedPrecondition, "LINK_FAILED",
                  "the program does not link; it may lack `main`, or a library in its flags, as "
                  "in -lm. The linker says"}};
  Arguments argv;
  if (settings.Has("-nostdlib") || (!CanRun(settings) && !settings.flags.empty())) {
    argv = Directly(settings, platform);
  } else {
    argv = CanRun(settings) ? ByDriver(settings, platform, plan) : Alone(settings);
    if (settings.for_host && !sanitizer.empty()) argv.push_back("-fsanitize=" + sanitizer);
  }
  Append(argv, {"-o", InFolder("program")});
  plan.commands = {argv};
  return plan;
}

BuildPlan TextSizePlan(LinkSettings settings) {
  settings.with_platform = false;
  return Inspecting(LinkPlan(settings, ""), {"llvm-size"});
}

BuildPlan LinkedSizePlan(const LinkSettings& settings) {
  BuildPlan plan = Inspecting(ForFewBytes(settings), {"llvm-size"});
  plan.summands = 2;
  return plan;
}

BuildPlan LinkedSymbolsPlan(const LinkSettings& settings) {
  return Inspecting(ForFewBytes(settings), {"llvm-nm", "--defined-only", "-j", "--quiet"});
}

}  // namespace optgym
