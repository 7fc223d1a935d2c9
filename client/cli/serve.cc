#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <iostream>
#include <thread>

#include "absl/flags/flag.h"
#include "client/cli/subcommand.h"
#include "service/env/names.h"
#include "service/rpc/daemon.h"
#include "spdlog/spdlog.h"

using optgym::Cores;

ABSL_FLAG(std::string, listen, "127.0.0.1:50051",
          "HOST:PORT or unix:PATH. Port 0 picks a free one.");
ABSL_FLAG(bool, allow_unauthenticated, false, "Allows --listen beyond loopback, open to anyone.");
ABSL_FLAG(std::vector<std::string>, backends, {"llvm"},
          "The programs that serve environments: llvm, example, or paths of your own.");
ABSL_FLAG(bool, sandbox, true, "With false, users' code is compiled and run unconfined.");
ABSL_FLAG(bool, exit_with_stdin, false,
          "Stops when standard input closes, and so ends with the parent that holds that pipe.");
ABSL_FLAG(std::string, log_level, "info", "debug, info, warning, error or off.");
#define OPTGYM_LIMIT(name, standard, least, description) \
  ABSL_FLAG(int64_t, name, standard, description);
#include "service/session/limits.def"
#undef OPTGYM_LIMIT

namespace optgym {
namespace {

Status SetLogLevel(const std::string& name) {
  const std::vector<std::string> levels = {"debug", "info", "warning", "error", "off"};
  if (std::ranges::count(levels, name) == 0)
    return UsageError(UnknownName("log level", name, levels, ""));
  spdlog::set_level(spdlog::level::from_str(name));
  return {};
}

void StopWhenStdinCloses() {
  char ignored = 0;
  for (ssize_t count = 1; count > 0 || (count < 0 && errno == EINTR);) {
    count = read(STDIN_FILENO, &ignored, 1);
  }
  kill(getpid(), SIGTERM);
}

Status Serve(const std::vector<std::string>& /*arguments*/) {
  OPTGYM_TRY(SetLogLevel(absl::GetFlag(FLAGS_log_level)));
  Daemon::Config config{.listen = absl::GetFlag(FLAGS_listen),
                        .allow_unauthenticated = absl::GetFlag(FLAGS_allow_unauthenticated),
                        .data_dir = absl::GetFlag(FLAGS_data_dir),
                        .backends = absl::GetFlag(FLAGS_backends),
                        .sandbox = absl::GetFlag(FLAGS_sandbox)};
#define OPTGYM_LIMIT(name, standard, least, description) \
  config.limits.name = absl::GetFlag(FLAGS_##name);
#include "service/session/limits.def"
#undef OPTGYM_LIMIT

  // Blocked before any thread starts, so that only sigwait sees them.
  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGTERM);
  sigaddset(&stop, SIGINT);
  pthread_sigmask(SIG_BLOCK, &stop, nullptr);
  std::signal(SIGPIPE, SIG_IGN);  // A log reader that goes away must not take the sessions along.
  if (absl::GetFlag(FLAGS_exit_with_stdin)) std::thread(StopWhenStdinCloses).detach();

  OPTGYM_ASSIGN(const auto daemon, Daemon::Start(config));
  spdlog::info("optgym {} keeps its data in {}", kVersion, config.data_dir.native());
  std::cout << "listening on " << daemon->address() << '\n' << std::flush;
  int signal = 0;
  sigwait(&stop, &signal);
  spdlog::info("stopping on SIG{}", sigabbrev_np(signal));
  return {};
}

}  // namespace

Subcommand ServeCommand() {
  std::vector<std::string> flags = {"data_dir"};
  // Abseil files these under limits.def.
#define OPTGYM_LIMIT(name, standard, least, description) flags.emplace_back(#name);
#include "service/session/limits.def"
#undef OPTGYM_LIMIT
  return {"serve", "", "Runs the daemon.", __FILE__, flags, Serve};
}

}  // namespace optgym
