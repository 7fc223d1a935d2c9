#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <iostream>
#include <thread>

#include "client/cli/commands.h"
#include "service/base/files/files.h"
#include "service/daemon/api/grpc/gym_service.h"
#include "service/daemon/daemon.h"
#include "service/daemon/ops/logging.h"
#include "spdlog/spdlog.h"

namespace optgym {
namespace {

void StopWhenStdinCloses() {
  char ignored = 0;
  for (ssize_t count = 1; count > 0 || (count < 0 && errno == EINTR);) {
    count = read(STDIN_FILENO, &ignored, 1);
  }
  kill(getpid(), SIGINT);
}

Status Announce(const Daemon& daemon, const fs::path& folder) {
  const std::string& address = daemon.address();
  // CompilerGym's client reads port.txt, and leaves this program its user's own output.
  if (folder.empty()) std::cout << "listening on " << address << '\n';
  if (!daemon.metrics_address().empty())
    std::cout << "metrics on " << daemon.metrics_address() << '\n';
  std::cout << std::flush;
  if (folder.empty()) return {};
  OPTGYM_TRY(ReplaceFile(folder / "pid.txt", std::to_string(getpid()) + "\n"));
  return ReplaceFile(folder / "port.txt", address.substr(address.rfind(':') + 1) + "\n");
}

Status RunDaemon(const ServeFlags& flags) {
  const Daemon::Config& config = flags.config;

  // Blocked before any thread starts, so that only sigwait sees them.
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGINT}) sigaddset(&signals, signal);
  const sigset_t stop = signals;
  // A reload must never end a service, but a plain daemon ends with its terminal.
  if (!config.access.tokens.empty() || isatty(STDERR_FILENO) == 0) sigaddset(&signals, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);  // A log reader that goes away must not take the sessions along.
  if (flags.exit_with_stdin) std::thread(StopWhenStdinCloses).detach();

  OPTGYM_ASSIGN(const auto daemon, Daemon::Start(config));
  spdlog::info("optgym {} keeps its data in {}", kVersion, config.data_dir.native());
  OPTGYM_TRY(Announce(*daemon, flags.working_dir));
  int signal = 0;
  while (sigwait(&signals, &signal) == 0 && signal == SIGHUP) daemon->ReloadTokens();
  spdlog::info("stopping on SIG{}", sigabbrev_np(signal));
  const timespec moment{0, 50'000'000};
  if (signal == SIGTERM) daemon->Drain([&] { return sigtimedwait(&stop, nullptr, &moment) < 0; });
  return {};
}

}  // namespace

Status ServeCommand(const ServeFlags& flags) {
  const std::string& format = flags.log_format;
  OPTGYM_TRY(SetUpLogging(flags.log_level, format));
  Status status = RunDaemon(flags);
  if (status.ok() || format != "json") return status;
  spdlog::critical("{}", status.error().message);
  return Error{status.error().code, status.error().reason, ""};
}

}  // namespace optgym
