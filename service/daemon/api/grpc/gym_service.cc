#include "service/daemon/api/grpc/gym_service.h"

#include "optgym/v1/gym.grpc.pb.h"
#include "service/daemon/api/grpc/reactor.h"
#include "service/daemon/api/grpc/session_calls.h"
#include "service/daemon/api/grpc/streams.h"

namespace optgym {
namespace {

using Context = grpc::CallbackServerContext;
using Call = grpc::ServerUnaryReactor;

Task<Result<v1::DescribeResponse>> DescribeEnvs(Gate& gate, const v1::DescribeRequest& request,
                                                Cancellation& cancellation) {
  Engine& engine = gate.engine();
  v1::DescribeResponse response;
  const EpisodeRequest episode{.env = request.env(),
                               .benchmark = request.benchmark(),
                               .options = {request.options().begin(), request.options().end()}};
  if (request.has_hints_for()) {
    OPTGYM_CO_ASSIGN(const SearchHints hints,
                     co_await engine.Hints(episode, request.hints_for(), cancellation));
    Write(hints, *response.mutable_hints());
  }
  if (!request.options().empty() || !request.benchmark().empty()) {
    OPTGYM_CO_ASSIGN(const auto problem, co_await engine.Describe(episode, cancellation));
    Write(problem->env->spec, *problem->actions, *response.add_envs());
  } else if (!request.env().empty()) {
    OPTGYM_CO_ASSIGN(const ServedEnv* env, engine.FindEnv(request.env()));
    Write(env->spec, *env->actions, *response.add_envs());
  } else {
    for (const ServedEnv& env : engine.envs()) Write(env.spec, *env.actions, *response.add_envs());
  }
  for (const std::string& name : engine.ShippedModels()) response.add_models(name);
  response.set_version(kVersion);
  response.set_compiler_version(response.envs(0).compiler_version());
  for (const auto& [name, limit] : engine.limits().ByName()) {
    (*response.mutable_limits())[name] = limit;
  }
  for (const auto& [name, count] : engine.Statistics()) (*response.mutable_stats())[name] = count;
  (*response.mutable_stats())["calls"] = gate.open_calls();
  for (const std::string& trouble : gate.troubles()) response.add_troubles(AsUtf8(trouble));
  co_return response;
}

// Starts a reactor for each call, on any of gRPC's threads. The reactor owns itself. The service
// borrows the gate.
class GymService final : public v1::Gym::CallbackService {
 public:
  explicit GymService(Gate& gate) : gate_(gate), engine_(gate.engine()) {}

  Call* Describe(Context* context, const v1::DescribeRequest* in,
                 v1::DescribeResponse* out) override {
    return new Unary(
        gate_, context, "Describe",
        [this, in](Cancellation& cancellation) { return DescribeEnvs(gate_, *in, cancellation); },
        [out](const v1::DescribeResponse& response) { *out = response; });
  }

  Call* ListBenchmarks(Context* context, const v1::ListBenchmarksRequest* in,
                       v1::ListBenchmarksResponse* out) override {
    const auto list = [this, in](Cancellation& cancellation) {
      return engine_.List(in->dataset(), in->split(), in->page_token(), in->page_size(),
                          cancellation);
    };
    return new Unary(gate_, context, "ListBenchmarks", list, [out](const Catalog::Page& page) {
      out->mutable_benchmarks()->Assign(page.names.begin(), page.names.end());
      out->set_next_page_token(page.next_token);
    });
  }

  Call* AddBenchmark(Context* context, const v1::AddBenchmarkRequest* in,
                     v1::AddBenchmarkResponse* out) override {
    return new Unary(
        gate_, context, "AddBenchmark",
        [this, upload = ReadUpload(*in)](Cancellation& cancellation) {
          return engine_.uploader().AddBenchmark(OwnerOf(cancellation), upload, engine_.envs(),
                                                 cancellation);
        },
        [out](const std::string& name) { out->set_benchmark(name); });
  }

  Call* AddModel(Context* context, const v1::AddModelRequest* in,
                 v1::AddModelResponse* out) override {
    return new Unary(
        gate_, context, "AddModel",
        [this, in](Cancellation& cancellation) {
          return engine_.uploader().AddModel(OwnerOf(cancellation), in->data(),
                                             *engine_.envs().front().backend, cancellation);
        },
        [out](const std::string& name) { out->set_model(name); });
  }

  Call* ListUploads(Context* context, const v1::ListUploadsRequest* in,
                    v1::ListUploadsResponse* out) override {
    const auto list = [this, in](Cancellation& cancellation) {
      return engine_.uploader().List(OwnerOf(cancellation), in->page_token(), cancellation);
    };
    return new Unary(gate_, context, "ListUploads", list, [out](const Uploader::Page& page) {
      for (const auto& [name, item] : page.items) {
        v1::Upload& upload = *out->add_uploads();
        upload.set_name(AsUtf8(name));
        upload.set_bytes(item.bytes);
        upload.set_last_used(item.used);
      }
      out->set_next_page_token(AsUtf8(page.next_token));
    });
  }

  Call* DeleteUpload(Context* context, const v1::DeleteUploadRequest* in,
                     v1::DeleteUploadResponse* /*out*/) override {
    const auto remove = [this, in](Cancellation& cancellation) {
      return engine_.uploader().Delete(OwnerOf(cancellation), in->name(), cancellation);
    };
    return new Unary(gate_, context, "DeleteUpload", remove, [](const auto& /*nothing*/) {});
  }

  Call* Reset(Context* context, const v1::ResetRequest* in, v1::Timestep* out) override {
    return SessionCall("Reset", context, in, out);
  }
  Call* Step(Context* context, const v1::StepRequest* in, v1::Timestep* out) override {
    return SessionCall("Step", context, in, out);
  }
  Call* Observe(Context* context, const v1::ObserveRequest* in, v1::Timestep* out) override {
    return SessionCall("Observe", context, in, out);
  }
  Call* Fork(Context* context, const v1::ForkRequest* in, v1::Timestep* out) override {
    return SessionCall("Fork", context, in, out);
  }
  Call* Close(Context* context, const v1::CloseRequest* in, v1::CloseResponse* /*out*/) override {
    return SessionCall("Close", context, in, nullptr);
  }

  grpc::ServerWriteReactor<v1::EvaluateResponse>* Evaluate(Context* context,
                                                           const v1::EvaluateRequest* in) override {
    return StartEvaluate(gate_, *context, *in);
  }
  grpc::ServerBidiReactor<v1::PlayRequest, v1::PlayResponse>* Play(Context* context) override {
    return StartPlay(gate_, *context);
  }

 private:
  Owner OwnerOf(const Cancellation& call) const {
    return {call.caller(), gate_.callers().NameOf(call.caller())};
  }

  Call* SessionCall(std::string_view method, Context* context, const auto* in, v1::Timestep* out) {
    return new Unary(
        gate_, context, method,
        [this, in](Cancellation& cancellation) { return Serve(engine_, *in, cancellation); },
        [out](const Timestep& timestep) {
          if (out != nullptr) Write(timestep, *out);
        });
  }

  Gate& gate_;
  Engine& engine_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeGymService(Gate& gate) {
  return std::make_unique<GymService>(gate);
}

}  // namespace optgym
