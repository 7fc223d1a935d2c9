#ifndef OPTGYM_SERVICE_DAEMON_API_GRPC_REACTOR_H_
#define OPTGYM_SERVICE_DAEMON_API_GRPC_REACTOR_H_

#include <utility>

#include "grpcpp/server_context.h"
#include "grpcpp/support/server_callback.h"
#include "service/base/async/signal.h"
#include "service/daemon/api/grpc/gate.h"
#include "service/daemon/api/grpc/translate.h"

namespace optgym {

// Joins one of gRPC's reactors to coroutines in the Loop. gRPC itself is called only outside the
// loop. It deletes the reactor some time after End, so nothing may touch it from then on. It owns
// the call's Cancellation, and borrows the gate and the call's context.
template <typename Base>
class Reactor : public Base {
 protected:
  // Lets a coroutine wait for the end of one read or write at a time. Await is called in the Loop,
  // and Complete by gRPC, outside it.
  class Completion {
   public:
    explicit Completion(Loop& loop) : loop_(loop), done_(loop) {}

    // `start` calls gRPC. Gives whether that succeeded.
    Task<bool> Await(auto start) {
      loop_.Defer(std::move(start));
      co_await done_.Wait();
      co_return ok_;
    }
    void Complete(bool ok) {
      loop_.Enter([&] {
        ok_ = ok;
        done_.NotifyAll();
      });
    }

   private:
    Loop& loop_;
    Signal done_;
    bool ok_ = false;
  };

  // `method` names the work that the whole call is, or is empty if it accounts for its parts.
  Reactor(Gate& gate, grpc::CallbackServerContext& context, std::string_view method)
      : gate_(gate),
        engine_(gate.engine()),
        loop_(engine_.loop()),
        admitted_(gate.Admit(context)),
        cancellation_(admitted_.ok() ? *admitted_ : kAnyone),
        context_(context),
        method_(method),
        began_(method.empty() ? Clock::time_point() : gate.BeginWork()) {}

  // Runs `start` in the loop, or refuses the call.
  void Begin(absl::FunctionRef<void()> start) {
    admitted_.ok() ? loop_.Enter(start) : Finish(admitted_.error());
  }

  // Call outside the loop.
  void Finish(const Status& status) {
    if (admitted_.ok()) gate_.Leave(*admitted_);
    if (!method_.empty()) gate_.EndWork(method_, status.ok() ? nullptr : &status.error(), began_);
    if (!status.ok()) context_.AddTrailingMetadata("optgym-reason", ReasonOf(status.error()));
    Base::Finish(status.ok() ? grpc::Status::OK : ToStatus(status.error()));
  }

  void End(Status status) {
    loop_.Defer([this, status = std::move(status)] { Finish(status); });
  }

  Gate& gate_;
  Engine& engine_;
  Loop& loop_;
  const Result<Caller> admitted_;
  Cancellation cancellation_;

 private:
  void OnCancel() final {
    loop_.Enter([this] { cancellation_.Cancel(); });
  }
  void OnDone() final { delete this; }

  grpc::CallbackServerContext& context_;
  const std::string_view method_;
  const Clock::time_point began_;
};

// A unary call. `work` runs in the loop, and gives a Result whose value `write` gets outside it. It
// owns both functions, and deletes itself when gRPC has done with it.
class Unary final : public Reactor<grpc::ServerUnaryReactor> {
 public:
  Unary(Gate& gate, grpc::CallbackServerContext* context, std::string_view method, auto work,
        auto write)
      : Reactor(gate, *context, method) {
    Begin([&] { Run(std::move(work), std::move(write)); });
  }

 private:
  Detached Run(auto work, auto write) {
    auto result = co_await work(cancellation_);
    loop_.Defer([this, result = std::move(result), write = std::move(write)] {
      if (result.ok()) write(*result);
      Finish(result.ok() ? Status() : result.error());
    });
  }
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DAEMON_API_GRPC_REACTOR_H_
