#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <iostream>
#include <thread>

#include "absl/flags/flag.h"
#include "client/cli/subcommand.h"
#include "service/daemon/daemon.h"
#include "service/daemon/logging.h"
#include "service/rpc/gym_service.h"
#include "service/runner/files.h"
#include "spdlog/spdlog.h"

using optgym::Cores;
using optgym::ShareOfMemory;

ABSL_FLAG(std::string, listen, "127.0.0.1:50051",
          "HOST:PORT or unix:PATH. Port 0 picks a free one.");
ABSL_FLAG(bool, allow_unauthenticated, false, "Allows --listen beyond loopback, open to anyone.");
ABSL_FLAG(std::string, tls_cert, "", "Serves TLS, with this PEM certificate chain.");
ABSL_FLAG(std::string, tls_key, "", "Its PEM key.");
ABSL_FLAG(std::string, tls_client_ca, "",
          "Takes only clients with a certificate from one in this PEM file.");
ABSL_FLAG(
    std::string, tokens, "",
    "Takes only calls with a token from this file of `NAME TOKEN` lines. SIGHUP reads it again.");
ABSL_FLAG(std::string, metrics_listen, "",
          "Serves Prometheus metrics at http://HOST:PORT/metrics, to anyone.");
ABSL_FLAG(std::vector<std::string>, readable_dirs, {},
          "Folders that the file: URIs and commands of CompilerGym's protocol may read.");
ABSL_FLAG(std::string, working_dir, "",
          "Writes port.txt and pid.txt there, for CompilerGym's client.");
ABSL_FLAG(std::vector<std::string>, backends, {"llvm"},
          "The programs that serve environments: llvm, example, or paths of your own.");
ABSL_FLAG(bool, sandbox, true,
          "With false, workers, compilers and users' programs run unconfined.");
ABSL_FLAG(bool, experimental, false,
          "Lets CompilerGym's clients run experimental passes, which can make wrong programs. "
          "Other clients have the option `experimental`.");
ABSL_FLAG(bool, exit_with_stdin, false,
          "Stops when standard input closes, and so ends with the parent that holds that pipe.");
ABSL_FLAG(std::string, log_level, "info", "debug, info, warning, error or off.");
ABSL_FLAG(std::string, log_format, "text", "text, or json for one object on each line.");
#define OPTGYM_LIMIT(name, standard, least, description) \
  ABSL_FLAG(int64_t, name, standard, description);
#include "service/session/limits.def"
#undef OPTGYM_LIMIT

namespace optgym {
namespace {

void StopWhenStdinCloses() {
  char ignored = 0;
  for (ssize_t count = 1; count > 0 || (count < 0 && errno == EINTR);) {
    count = read(STDIN_FILENO, &ignored, 1);
  }
  kill(getpid(), SIGINT);
}

Daemon::Config ConfigOfFlags() {
  Daemon::Config config{
      .access = {.listen = absl::GetFlag(FLAGS_listen),
                 .tls_cert = absl::GetFlag(FLAGS_tls_cert),
                 .tls_key = absl::GetFlag(FLAGS_tls_key),
                 .tls_client_ca = absl::GetFlag(FLAGS_tls_client_ca),
                 .tokens = absl::GetFlag(FLAGS_tokens),
                 .allow_unauthenticated = absl::GetFlag(FLAGS_allow_unauthenticated)},
      .metrics_listen = absl::GetFlag(FLAGS_metrics_listen),
      .data_dir = absl::GetFlag(FLAGS_data_dir),
      .backends = absl::GetFlag(FLAGS_backends),
      .sandbox = absl::GetFlag(FLAGS_sandbox),
      .readable_dirs = absl::GetFlag(FLAGS_readable_dirs),
      .experimental = absl::GetFlag(FLAGS_experimental)};
#define OPTGYM_LIMIT(name, standard, least, description) \
  config.limits.name = absl::GetFlag(FLAGS_##name);
#include "service/session/limits.def"
#undef OPTGYM_LIMIT
  return config;
}

Status Announce(const Daemon& daemon) {
  const std::string& address = daemon.address();
  const fs::path folder = absl::GetFlag(FLAGS_working_dir);
  // CompilerGym's client reads port.txt, and leaves this program its user's own output.
  if (folder.empty()) std::cout << "listening on " << address << '\n';
  if (!daemon.metrics_address().empty())
    std::cout << "metrics on " << daemon.metrics_address() << '\n';
  std::cout << std::flush;
  if (folder.empty()) return {};
  OPTGYM_TRY(ReplaceFile(folder / "pid.txt", std::to_string(getpid()) + "\n"));
  return ReplaceFile(folder / "port.txt", address.substr(address.rfind(':') + 1) + "\n");
}

Status RunDaemon() {
  const Daemon::Config config = ConfigOfFlags();

  // Blocked before any thread starts, so that only sigwait sees them.
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGINT}) sigaddset(&signals, signal);
  const sigset_t stop = signals;
  // A reload must never end a service, but a plain daemon ends with its terminal.
  if (!config.access.tokens.empty() || isatty(STDERR_FILENO) == 0) sigaddset(&signals, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);  // A log reader that goes away must not take the sessions along.
  if (absl::GetFlag(FLAGS_exit_with_stdin)) std::thread(StopWhenStdinCloses).detach();

  OPTGYM_ASSIGN(const auto daemon, Daemon::Start(config));
  spdlog::info("optgym {} keeps its data in {}", kVersion, config.data_dir.native());
  OPTGYM_TRY(Announce(*daemon));
  int signal = 0;
  while (sigwait(&signals, &signal) == 0 && signal == SIGHUP) daemon->ReloadTokens();
  spdlog::info("stopping on SIG{}", sigabbrev_np(signal));
  const timespec moment{0, 50'000'000};
  if (signal == SIGTERM) daemon->Drain([&] { return sigtimedwait(&stop, nullptr, &moment) < 0; });
  return {};
}

Status Serve(const std::vector<std::string>& /*arguments*/) {
  const std::string format = absl::GetFlag(FLAGS_log_format);
  OPTGYM_TRY(SetUpLogging(absl::GetFlag(FLAGS_log_level), format));
  Status status = RunDaemon();
  if (status.ok() || format != "json") return status;
  spdlog::critical("{}", status.error().message);
  return Error{status.error().code, status.error().reason, ""};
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
