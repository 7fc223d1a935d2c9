#include "service/worker/process/backend_main.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <deque>

#include "service/worker/process/heap.h"
#include "service/worker/process/memory.h"
#include "service/worker/process/request_handler.h"
#include "service/worker/protocol.h"

namespace optgym {
namespace {

// A worker's end of its socket. When the daemon has closed it, the process exits.
class Connection {
 public:
  Connection() { Send(Hello()); }

  void Send(const Reply& reply) {
    std::string frame;
    AppendFrame(reply, frame);
    for (std::string_view left = frame; !left.empty();) {
      const ssize_t sent = send(kSocketFd, left.data(), left.size(), MSG_NOSIGNAL);
      if (sent < 0 && errno != EINTR) _exit(0);
      if (sent > 0) left.remove_prefix(sent);
    }
  }

  Request Receive() {
    std::optional<std::string_view> frame;
    while (!(frame = FirstFrame(inbox_))) Fill();
    std::optional<Request> request = wire::Decode<Request>(*frame);
    if (!request) _exit(1);
    inbox_.erase(0, sizeof(FrameLength) + frame->size());
    return *std::move(request);
  }

  // The child goes on with the socket that came with the request.
  void Fork() {
    const int socket = sockets_.front();
    if (fork() != 0) {
      close(socket);
      sockets_.pop_front();
      return;
    }
    LeaveParentsPages();
    dup2(socket, kSocketFd);
    for (const int inherited : sockets_) close(inherited);
    sockets_.clear();
    inbox_.clear();
    Send(Hello());
  }

 private:
  void Fill() {
    // A process blocked in recvmsg() is also woken, for nothing, when its peer reads.
    pollfd readable{kSocketFd, POLLIN};
    if (poll(&readable, 1, -1) < 0) return;
    std::array<char, 4096> bytes;
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control;
    iovec part{bytes.data(), bytes.size()};
    msghdr message{.msg_iov = &part,
                   .msg_iovlen = 1,
                   .msg_control = control.data(),
                   .msg_controllen = control.size()};
    const ssize_t received = recvmsg(kSocketFd, &message, 0);
    if (received <= 0) _exit(0);
    inbox_.append(bytes.data(), received);
    if (const cmsghdr* header = CMSG_FIRSTHDR(&message)) {
      std::memcpy(&sockets_.emplace_back(), CMSG_DATA(header), sizeof(int));
    }
  }

  std::string inbox_;
  std::deque<int> sockets_;
};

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

[[noreturn]] void Serve(const std::vector<Environment>& environments) {
  TieToDaemon();
  std::signal(SIGCHLD, ReapForks);
  // A woken worker then doesn't pre-empt the daemon while that is handing out a batch.
  const sched_param priority{};
  sched_setscheduler(0, SCHED_BATCH, &priority);
  PrepareMemory();
  Connection connection;
  RequestHandler handler(environments);
  while (true) {
    if (const std::optional<Reply> reply = handler.Handle(connection.Receive())) {
      connection.Send(*reply);
    } else {
      connection.Fork();
    }
  }
}

}  // namespace

int BackendMain(const std::vector<Environment>& environments) {
  if (fcntl(kLifelineFd, F_GETFD) < 0) {
    std::fputs("This is a backend for the daemon to start: optgym serve --backends=PATH\n", stderr);
    return 2;
  }
  // This process only reaps the workers that outlive their parents, until none is left.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  if (fork() == 0) Serve(environments);
  close(kSocketFd);
  while (wait(nullptr) > 0 || errno == EINTR) {
  }
  _exit(0);
}

}  // namespace optgym
