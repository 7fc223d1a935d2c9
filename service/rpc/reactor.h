#ifndef OPTGYM_SERVICE_RPC_REACTOR_H_
#define OPTGYM_SERVICE_RPC_REACTOR_H_

#include <utility>

#include "grpcpp/server_context.h"
#include "grpcpp/support/server_callback.h"
#include "service/async/signal.h"
#include "service/rpc/translate.h"

namespace optgym {

// Joins one of gRPC's reactors to coroutines in the Loop. gRPC itself is called only outside the
// loop. It deletes the reactor some time after End, so nothing may touch it from then on.
template <typename Base>
class Reactor : public Base {
 protected:
  // The end of one read or write.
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

  Reactor(Engine& engine, grpc::CallbackServerContext& context)
      : engine_(engine), loop_(engine.core().loop), context_(context) {}

  // Call outside the loop.
  void Finish(const Status& status) {
    if (!status.ok()) context_.AddTrailingMetadata("optgym-reason", status.error().reason);
    Base::Finish(status.ok() ? grpc::Status::OK : ToStatus(status.error()));
  }
  void End(Status status) {
    loop_.Defer([this, status = std::move(status)] { Finish(status); });
  }

  Engine& engine_;
  Loop& loop_;
  Cancellation cancellation_;

 private:
  void OnCancel() final {
    loop_.Enter([this] { cancellation_.Cancel(); });
  }
  void OnDone() final { delete this; }

  grpc::CallbackServerContext& context_;
};

// A unary call. `work` runs in the loop, and gives a Result whose value `write` gets outside it.
class Unary final : public Reactor<grpc::ServerUnaryReactor> {
 public:
  Unary(Engine& engine, grpc::CallbackServerContext* context, auto work, auto write)
      : Reactor(engine, *context) {
    loop_.Enter([&] { Run(std::move(work), std::move(write)); });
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

#endif  // OPTGYM_SERVICE_RPC_REACTOR_H_
