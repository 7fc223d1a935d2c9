#include "service/worker/process/backend_main.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>

#include "service/worker/process/connection.h"
#include "service/worker/process/heap.h"
#include "service/worker/process/last_words.h"
#include "service/worker/process/memory.h"
#include "service/worker/process/page_watch.h"
#include "service/worker/process/request_handler.h"
#include "service/worker/process/self_image.h"
#include "service/worker/protocol.h"

namespace optgym {
namespace {

// Starts a process group that the kernel kills when the daemon's end of the lifeline closes, even
// if its members are stopped or busy.
void TieToDaemon() {
  setpgid(0, 0);
  fcntl(kLifelineFd, F_SETOWN, -getpid());
  fcntl(kLifelineFd, F_SETSIG, SIGKILL);
  fcntl(kLifelineFd, F_SETFL, O_ASYNC);
}

// Ignoring SIGCHLD would reap them too, but their CPU time would then be counted nowhere.
void ReapForks(int /*signal*/) {
  const int interrupted = errno;
  while (waitpid(-1, nullptr, WNOHANG) > 0) {
  }
  errno = interrupted;
}

void Fork(Connection& connection, int socket) {
  EndAllWatches();
  NoteSharedPages();
  if (fork() != 0) return;
  LeaveParentsPages();
  connection.MoveTo(socket);
}

[[noreturn]] void Serve(const std::vector<Environment>& environments,
                        const std::set<std::string>& in_heap) {
  TieToDaemon();
  std::signal(SIGCHLD, ReapForks);
  // A woken worker then doesn't pre-empt the daemon while that is handing out a batch.
  const sched_param priority{};
  sched_setscheduler(0, SCHED_BATCH, &priority);
  PrepareMemory();
  Connection connection;
  static RequestHandler handler(environments, in_heap);  // Not on the stack, which no image has.
  while (true) {
    const Request request = connection.Receive();
    if (const std::optional<Reply> reply = handler.Handle(request)) {
      Connection::Send(*reply);
      // Forks leave this process's free blocks alone, so their pages would be in every image.
      if (std::holds_alternative<StartRequest>(request) ||
          std::holds_alternative<OpenRequest>(request)) {
        ReleaseEmptyPages();
      }
      continue;
    }
    const int descriptor = connection.TakeDescriptor();
    if (std::holds_alternative<ForkRequest>(request)) Fork(connection, descriptor);
    if (std::holds_alternative<SaveRequest>(request)) {
      BeginWork(0);  // It would never end on a heap that a pass has damaged.
      SaveImage(descriptor);
    }
    if (std::holds_alternative<LoadRequest>(request)) LoadImage(descriptor);
    close(descriptor);
  }
}

}  // namespace

int BackendMain(const std::vector<Environment>& environments,
                const std::set<std::string>& in_heap) {
  if (fcntl(kLifelineFd, F_GETFD) < 0) {
    std::fputs("This is a backend for the daemon to start: optgym serve --backends=PATH\n", stderr);
    return 2;
  }
  // This process only reaps the workers that outlive their parents, until none is left.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  if (fork() == 0) Serve(environments, in_heap);
  close(kSocketFd);
  while (wait(nullptr) > 0 || errno == EINTR) {
  }
  _exit(0);
}

}  // namespace optgym
