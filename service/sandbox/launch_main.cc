// optgym-launch PROGRAM ARGS...: limits and times one program. It runs inside the sandbox, so that
// the times leave out setting that up.

#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>

#include "service/sandbox/launch.h"

namespace optgym {
namespace {

using Clock = std::chrono::steady_clock;

// RLIMIT_NPROC doesn't bind root, so new processes are refused outright. Threads are not: their
// stacks count against the limit on memory.
scmp_filter_ctx NoNewProcesses() {
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
  const scmp_arg_cmp not_a_thread{0, SCMP_CMP_MASKED_EQ, CLONE_THREAD, 0};
  seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(EAGAIN), SCMP_SYS(clone), 1, &not_a_thread);
  seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0);  // libc then uses clone.
  seccomp_rule_add(filter, SCMP_ACT_ERRNO(EAGAIN), SCMP_SYS(fork), 0);
  seccomp_rule_add(filter, SCMP_ACT_ERRNO(EAGAIN), SCMP_SYS(vfork), 0);
  // These hold memory that no limit counts.
  seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(memfd_create), 0);
  seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(shmget), 0);
  return filter;
}

bool Limit(int resource, int64_t amount) {
  const rlimit limit{static_cast<rlim_t>(amount), static_cast<rlim_t>(amount)};
  return setrlimit(resource, &limit) == 0;
}

bool Confine(const LaunchLimits& limits) {
  if (limits.core >= 0) {
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET(limits.core, &cores);
    sched_setaffinity(0, sizeof cores, &cores);
  }
  return Limit(RLIMIT_CORE, 0) && Limit(RLIMIT_FSIZE, limits.file_bytes) &&
         (limits.processes == 0 || Limit(RLIMIT_NPROC, limits.processes)) &&
         (limits.may_fork || seccomp_load(NoNewProcesses()) == 0) &&
         (limits.reserved_bytes == 0 || Limit(RLIMIT_DATA, limits.memory_bytes)) &&
         (limits.memory_bytes == 0 ||
          Limit(RLIMIT_AS, limits.memory_bytes + limits.reserved_bytes));
}

double Seconds(timeval time) {
  return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_usec) * 1e-6);
}

int Launch(char** command) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_DUMPABLE, 0);  // The program can then not reach the report through this process.
  LaunchLimits limits;
  if (read(kLaunchFd, &limits, sizeof limits) != sizeof limits) return 2;
  fcntl(kLaunchFd, F_SETFD, FD_CLOEXEC);
  const char* const path = command[0];
  std::array<char, sizeof "program"> name{"program"};
  if (limits.plain_name) command[0] = name.data();
  // The child sends the time at which its set-up ended.
  std::array<int, 2> set_up{};
  if (pipe2(set_up.data(), O_CLOEXEC) != 0) return 2;
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (Confine(limits)) {
      const Clock::time_point now = Clock::now();
      if (write(set_up[1], &now, sizeof now) == sizeof now) execv(path, command);
    }
    std::perror(path);
    _exit(127);
  }
  close(set_up[1]);
  LaunchReport report;
  rusage usage{};
  if (child < 0 || wait4(child, &report.wait_status, 0, &usage) != child) return 2;
  const Clock::time_point end = Clock::now();
  Clock::time_point start;
  if (read(set_up[0], &start, sizeof start) != sizeof start) return 2;
  report.wall_seconds = std::chrono::duration<double>(end - start).count();
  report.cpu_seconds = Seconds(usage.ru_utime) + Seconds(usage.ru_stime);
  return write(kLaunchFd, &report, sizeof report) == sizeof report ? 0 : 2;
}

}  // namespace
}  // namespace optgym

int main(int argc, char** argv) { return argc < 2 ? 2 : optgym::Launch(argv + 1); }
