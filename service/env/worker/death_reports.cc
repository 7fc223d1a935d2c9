#include "service/env/worker/death_reports.h"

#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <new>

namespace optgym {
namespace {

constexpr size_t kLongestText = 1000;

// Sized in advance: a dying process cannot allocate.
Reply words = DeathReport();
std::string frame;
std::array<char, 64 << 10> signal_stack;
itimerval time_limit;
uint32_t current_position = 0;

[[noreturn]] void Die(DeathReport::Cause cause, std::string_view detail) {
  DeathReport& last = *std::get_if<DeathReport>(&words);
  last.cause = cause;
  last.position = current_position;
  last.activity = Activity().substr(0, kLongestText);
  last.detail = detail.substr(0, kLongestText);
  AppendFrame(words, frame);
  send(kSocketFd, frame.data(), frame.size(), MSG_NOSIGNAL);
  _exit(1);
}

void OnSignal(int signal, siginfo_t* info, void* /*context*/) {
  const int error = errno;
  if (signal == SIGPROF) Die(DeathReport::Cause::kTimeout, "");
  if (info->si_code <= 0 && info->si_pid != getpid()) _exit(1);  // Sent from outside.
  // Allocators that don't use `new` abort, or go on with a null pointer.
  if (error == ENOMEM) Die(DeathReport::Cause::kMemory, "");
  Die(DeathReport::Cause::kCrash, sigdescr_np(signal));
}

}  // namespace

void InstallDeathReports(const StartRequest& limits) {
  DeathReport& last = *std::get_if<DeathReport>(&words);
  last.activity.reserve(kLongestText);
  last.detail.reserve(kLongestText);
  frame.reserve(3 * kLongestText);

  const stack_t stack{.ss_sp = signal_stack.data(), .ss_size = signal_stack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_sigaction = OnSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigfillset(&action.sa_mask);
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS, SIGPROF}) {
    sigaction(signal, &action, nullptr);
  }
  std::set_new_handler([] { Die(DeathReport::Cause::kMemory, ""); });
  std::atexit([] { Die(DeathReport::Cause::kCrash, "it called exit()"); });

  const auto bytes = static_cast<rlim_t>(limits.memory_bytes);
  const rlimit memory{bytes, bytes};
  setrlimit(RLIMIT_DATA, &memory);
  time_limit.it_value = {limits.cpu_millis / 1000, limits.cpu_millis % 1000 * 1000};
}

void BeginWork(uint32_t position) {
  current_position = position;
  SetActivity("");
  setitimer(ITIMER_PROF, &time_limit, nullptr);
  errno = 0;
}

void EndWork() {
  const itimerval never{};
  setitimer(ITIMER_PROF, &never, nullptr);
}

}  // namespace optgym
