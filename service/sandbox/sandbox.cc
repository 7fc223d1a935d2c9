#include "service/sandbox/sandbox.h"

#include <array>
#include <cstring>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "service/sandbox/process.h"

namespace optgym {
namespace {

// The last three are where packages for other targets keep theirs.
constexpr std::array kSystemLibraries = {"/lib",
                                         "/lib64",
                                         "/usr/lib",
                                         "/usr/lib64",
                                         "/usr/arm-linux-gnueabihf",
                                         "/usr/include/wasm32-wasi",
                                         "/usr/share/nodejs"};

}  // namespace

std::string Outcome::Describe() const {
  switch (end) {
    case End::kExited:
      return absl::StrCat("exited with status ", code);
    case End::kSignalled:
      return absl::StrCat("died of signal ", code, " (",
                          absl::NullSafeStringView(sigdescr_np(code)), ")");
    case End::kTimedOut:
      return "ran out of time";
    case End::kTooMuchOutput:
      return "wrote too much";
  }
}

Sandbox::Sandbox(Installation installation, bool required)
    : installation_(std::move(installation)), confined_(required) {
  if (!required) return;
  const Command trial{.argv = {installation_.Tool("bwrap"), "--version"},
                      .directory = installation_.toolchain,
                      .timeout = std::chrono::seconds(30)};
  const Result<Outcome> outcome = Run(trial, {});
  if (outcome.ok() && outcome->succeeded()) return;
  confined_ = false;
  refusal_ = {
      Code::kFailedPrecondition, "NO_SANDBOX",
      absl::StrCat(
          "users' code is compiled and run only in a sandbox, and bubblewrap fails "
          "here (",
          absl::StripAsciiWhitespace(outcome.ok() ? outcome->errors : outcome.error().message),
          "); allow user namespaces, or start the daemon with --sandbox=false")};
}

std::vector<std::string> Sandbox::Wrap(const Command& command) const {
  const fs::path launcher = installation_.Helper("optgym-launch");
  std::vector<std::string> argv;
  if (confined_) {
    argv = {installation_.Tool("bwrap"),
            "--unshare-all",
            "--die-with-parent",
            "--new-session",
            "--cap-drop",
            "ALL"};
    const auto mount = [&](const char* how, const fs::path& path) {
      argv.insert(argv.end(), {how, path, path});
    };
    for (const char* path : kSystemLibraries) mount("--ro-bind-try", path);
    for (const char* path : {"/dev/null", "/dev/zero", "/dev/urandom"}) mount("--dev-bind", path);
    for (const fs::path& path : {installation_.toolchain, launcher}) mount("--ro-bind", path);
    for (const fs::path& path : command.readable) mount("--ro-bind", path);
    if (command.directory != command.writable) mount("--ro-bind", command.directory);
    if (!command.writable.empty()) mount("--bind", command.writable);
    if (command.needs_proc) argv.insert(argv.end(), {"--proc", "/proc", "--remount-ro", "/proc"});
    argv.insert(argv.end(), {"--remount-ro", "/", "--chdir", command.directory, "--"});
  }
  argv.push_back(launcher);
  argv.insert(argv.end(), command.argv.begin(), command.argv.end());
  return argv;
}

Result<Outcome> Sandbox::Run(const Command& command, const std::stop_token& stop) const {
  if (refusal_ && !command.trusted) return *refusal_;
  Command wrapped = command;
  wrapped.argv = Wrap(command);
  wrapped.limits.file_bytes = command.output_bytes;
  if (!confined_) wrapped.limits.processes = 0;  // It would count all of the user's.
  // Without /proc, the loader can't find the tools' libraries by itself.
  wrapped.environment.emplace("LD_LIBRARY_PATH", installation_.toolchain / "lib");
  if (!command.writable.empty()) wrapped.environment.emplace("TMPDIR", command.writable);
  return RunLaunched(wrapped, stop);
}

}  // namespace optgym
