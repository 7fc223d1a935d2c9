#include "service/backends/llvm/import/clang_toolchain.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "service/backends/llvm/clang/commands.h"
#include "service/base/files/paths.h"
#include "service/datasets/install/context.h"
#include "service/datasets/install/progress.h"

namespace optgym {
namespace {

Error BadProgram(const std::string& message) {
  return {Code::kInvalidArgument, "BAD_PROGRAM", message};
}

fs::path ToolOf(const InstallContext& install, std::string_view name) {
  return install.sandbox.installation().Tool(name);
}

Status Verify(const InstallContext& install, const fs::path& root, const std::string& file) {
  // opt would take both for IR text, which the daemon does not.
  OPTGYM_ASSIGN(const std::string bytes, ReadFile(root / file));
  if (bytes.empty()) return BadProgram("it is empty");
  if (absl::EndsWithIgnoreCase(file, ".bc") && !bytes.starts_with("BC\xC0\xDE") &&
      !bytes.starts_with("\xDE\xC0\x17\x0B")) {
    return BadProgram("it is not LLVM bitcode; IR text needs the ending .ll");
  }
  const Command command = InstallContext::Tool(
      {ToolOf(install, "opt"), "-passes=verify", "-disable-output", "./" + file}, root);
  OPTGYM_ASSIGN(const Outcome outcome, install.sandbox.Run(command, {}));
  if (outcome.succeeded()) return {};
  const std::string complaint = InstallContext::Complaint(outcome);
  const size_t tool = ToolOf(install, "opt").native().size() + 2;
  return BadProgram(complaint.starts_with(ToolOf(install, "opt").native() + ": ")
                        ? complaint.substr(tool)
                        : complaint);
}

}  // namespace

Result<std::vector<std::string>> ClangToolchain::CompilerFor(const InstallContext& install,
                                                             const std::string& target,
                                                             bool cxx) const {
  OPTGYM_ASSIGN(auto argv, ClangFlagsFor(install.sandbox.installation().toolchain, target, cxx));
  argv.insert(argv.begin(), ToolOf(install, cxx ? "clang++" : "clang"));
  return argv;
}

Result<MadeFile> ClangToolchain::Check(const InstallContext& install, const fs::path& root,
                                       const SourceFile& source) const {
  const Installation& installation = install.sandbox.installation();
  OPTGYM_ASSIGN(const auto plan,
                CompilePlan(installation.toolchain, {source.path, root / source.path, source.flags},
                            {{"level", "Oz"}}));
  if (!plan) {
    OPTGYM_TRY(Verify(install, root, source.path));
    return MadeFile{.path = root / source.path};
  }
  OPTGYM_ASSIGN(const Tools tools, FindTools(installation, {"clang", "clang++"}));
  const PlanRunner runner(install.sandbox, install.scratch,
                          {InstallContext::kToolTime, InstallContext::kToolMemory});
  Result<MadeFile> made = runner.Run(*plan, {tools, root}, {});
  if (made.ok()) return made;
  const Error& error = made.error();
  if (error.reason == "TIMEOUT") return BadProgram("compiling it took too long");
  if (error.reason == "OUT_OF_MEMORY") return BadProgram("compiling it needed too much memory");
  if (error.reason != "BAD_PROGRAM") return error;
  return BadProgram(InstallContext::Complaint(
      {.errors = error.message.substr(plan->failure.message.size() + 2)}));
}

Result<bool> ClangToolchain::Link(const InstallContext& install, const std::vector<MadeFile>& parts,
                                  const std::vector<std::string>& libraries, bool for_host) const {
  OPTGYM_ASSIGN(const auto folder, install.scratch.NewFolder());
  const auto run = [&](std::vector<std::string> argv) {
    Command command = InstallContext::Tool(std::move(argv), folder->path());
    command.writable = folder->path();
    command.limits.may_fork = true;  // clang starts the linker.
    return install.sandbox.Run(command, {});
  };
  std::string list;  // In a file, since there may be more than a command line holds.
  for (size_t i = 0; i < parts.size(); ++i) {
    OPTGYM_TRY(CopyFile(parts[i].path, folder->path() / absl::StrCat(i)));
    absl::StrAppend(&list, i, "\n");
  }
  OPTGYM_TRY(WriteFile(folder->path() / "parts", list));
  OPTGYM_ASSIGN(const Outcome linked,
                run({ToolOf(install, "llvm-link"), "@parts", "-o", "all.bc"}));
  if (!linked.succeeded()) {
    return BadProgram("the files don't link into one program: " +
                      InstallContext::Complaint(linked) + "; choose among them with --link-files");
  }
  OPTGYM_ASSIGN(const Outcome symbols, run({ToolOf(install, "llvm-nm"), "-gUj", "all.bc"}));
  const auto defines = [&](const char* name) {
    return absl::StrContains("\n" + symbols.output, absl::StrCat("\n", name, "\n"));
  };
  if (!defines("main") && !defines("__main_argc_argv"))
    return false;  // The latter is WebAssembly's.
  if (!for_host) {
    Note("note: the program is for another target, so it runs only where that has an emulator");
    return true;
  }

  std::vector<std::string> argv = {ToolOf(install, "clang++"), "-w", "-fuse-ld=lld",
                                   "-Wl,--threads=1", "all.bc"};
  for (const std::string& library : libraries) argv.push_back("-l" + library);
  OPTGYM_ASSIGN(const Outcome built, run(std::move(argv)));
  if (!built.succeeded()) {
    Note("note: the program can be optimised, but not run: " + InstallContext::Complaint(built) +
         "; check --libraries and --link-files");
  }
  return true;
}

// The daemon has no GPU target, so kernels become IR for this machine. They were written for clang
// 10, whose warnings have since become errors.
Result<std::string> ClangToolchain::CompileKernel(const InstallContext& install,
                                                  const fs::path& root,
                                                  const std::string& file) const {
  const Command command = InstallContext::Tool(
      {ToolOf(install, "clang"), "-x", "cl", "-O1", "-Xclang", "-disable-llvm-passes",
       "-Wno-everything", "-emit-llvm", "-c", "./" + file, "-o", "-"},
      root);
  OPTGYM_ASSIGN(const Outcome outcome, install.sandbox.Run(command, {}));
  if (!outcome.succeeded()) return BadProgram(InstallContext::Complaint(outcome));
  const std::string made = fs::path(file).replace_extension(".bc");
  OPTGYM_TRY(WriteFile(root / made, outcome.output));
  return made;
}

}  // namespace optgym
