#include "datasets/import/checker.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "datasets/frontend.h"
#include "datasets/install/progress.h"
#include "datasets/paths.h"

namespace optgym {
namespace {

Error BadProgram(const std::string& message) {
  return {Code::kInvalidArgument, "BAD_PROGRAM", message};
}

}  // namespace

Status Checker::Verify(const std::string& file) const {
  // opt would take both for IR text, which the daemon does not.
  OPTGYM_ASSIGN(const std::string bytes, ReadFile(root_ / file));
  if (bytes.empty()) return BadProgram("it is empty");
  if (absl::EndsWithIgnoreCase(file, ".bc") && !bytes.starts_with("BC\xC0\xDE") &&
      !bytes.starts_with("\xDE\xC0\x17\x0B")) {
    return BadProgram("it is not LLVM bitcode; IR text needs the ending .ll");
  }
  const Command command =
      Workshop::Tool({Tool("opt"), "-passes=verify", "-disable-output", "./" + file}, root_);
  OPTGYM_ASSIGN(const Outcome outcome, workshop_.sandbox.Run(command, {}));
  if (outcome.succeeded()) return {};
  const std::string complaint = Workshop::Complaint(outcome);
  const size_t tool = Tool("opt").native().size() + 2;
  return BadProgram(complaint.starts_with(Tool("opt").native() + ": ") ? complaint.substr(tool)
                                                                       : complaint);
}

Result<std::shared_ptr<const Program>> Checker::Check(const SourceFile& source) const {
  if (LanguageOf(source.path) == Language::kIr) OPTGYM_TRY(Verify(source.path));
  OPTGYM_ASSIGN(const auto cache, workshop_.scratch.NewFolder());
  const Frontend frontend(workshop_.sandbox, workshop_.scratch, cache->path(),
                          {Workshop::kToolTime, Workshop::kToolMemory});
  auto program = frontend.Prepare({.root = root_, .sources = {source}}, {.level = "Oz"}, {});
  if (program.ok()) return program;
  const Error& error = program.error();
  if (error.reason == "TIMEOUT") return BadProgram("compiling it took too long");
  if (error.reason == "OUT_OF_MEMORY") return BadProgram("compiling it needed too much memory");
  if (error.reason != "BAD_PROGRAM") return error;
  constexpr std::string_view kPreamble = " does not compile: ";
  return BadProgram(Workshop::Complaint(
      {.errors = error.message.substr(error.message.find(kPreamble) + kPreamble.size())}));
}

Result<bool> Checker::Link(const std::vector<std::shared_ptr<const Program>>& parts,
                           const std::vector<std::string>& libraries, bool for_host) const {
  OPTGYM_ASSIGN(const auto folder, workshop_.scratch.NewFolder());
  const auto run = [&](std::vector<std::string> argv) {
    Command command = Workshop::Tool(std::move(argv), folder->path());
    command.writable = folder->path();
    command.limits.may_fork = true;  // clang starts the linker.
    return workshop_.sandbox.Run(command, {});
  };
  std::string list;  // In a file, since there may be more than a command line holds.
  for (size_t i = 0; i < parts.size(); ++i) {
    OPTGYM_TRY(CopyFile(parts[i]->files[0].path, folder->path() / absl::StrCat(i)));
    absl::StrAppend(&list, i, "\n");
  }
  OPTGYM_TRY(WriteFile(folder->path() / "parts", list));
  OPTGYM_ASSIGN(const Outcome linked, run({Tool("llvm-link"), "@parts", "-o", "all.bc"}));
  if (!linked.succeeded()) {
    return BadProgram("the files don't link into one program: " + Workshop::Complaint(linked) +
                      "; choose among them with --link-files");
  }
  OPTGYM_ASSIGN(const Outcome symbols, run({Tool("llvm-nm"), "-gUj", "all.bc"}));
  if (!absl::StrContains("\n" + symbols.output, "\nmain\n")) return false;
  if (!for_host) {
    Note("note: the program is for another target, so it can be optimised but not run");
    return true;
  }

  std::vector<std::string> argv = {Tool("clang++"), "-w", "-fuse-ld=lld", "-Wl,--threads=1",
                                   "all.bc"};
  for (const std::string& library : libraries) argv.push_back("-l" + library);
  OPTGYM_ASSIGN(const Outcome built, run(std::move(argv)));
  if (!built.succeeded()) {
    Note("note: the program can be optimised, but not run: " + Workshop::Complaint(built) +
         "; check --libraries and --link-files");
  }
  return true;
}

}  // namespace optgym
