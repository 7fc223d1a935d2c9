#include "service/daemon/api/compilergym/service.h"

#include "absl/strings/strip.h"
#include "compiler_gym/service.grpc.pb.h"
#include "service/base/files/paths.h"
#include "service/base/names.h"
#include "service/daemon/api/compilergym/adapter.h"
#include "service/daemon/api/grpc/reactor.h"

namespace optgym::compilergym {
namespace {

using Context = grpc::CallbackServerContext;
using Call = grpc::ServerUnaryReactor;
using Described = std::shared_ptr<const Problem>;

constexpr const char* kProtocolVersion = "0.2.5";

void WriteAll(const Observed& observed, auto& reply) {
  for (const auto& [space, value] : observed) Write(*space, value, *reply.add_observation());
}

void WriteSpaces(const ActionList& actions, cg::GetSpacesReply& reply) {
  cg::CommandlineSpace flags;
  for (const ActionSpec& action : actions.specs()) flags.add_name("-" + action.name);
  cg::ActionSpace& all = *reply.add_action_space_list();
  all.set_name("PassesAll");
  all.mutable_space()->mutable_any_value()->PackFrom(flags);
  for (const Space& space : Spaces()) Declare(space, *reply.add_observation_space_list());
}

// Starts a reactor for each call, on any of gRPC's threads. It borrows the gate, and owns the
// Adapter, which the reactors use only in the Loop.
class Service final : public cg::CompilerGymService::CallbackService {
 public:
  Service(Gate& gate, const Resources& resources, std::vector<fs::path> readable, bool experimental)
      : gate_(gate), adapter_(gate.engine(), resources, std::move(readable), experimental) {}

  Call* GetVersion(Context* context, const cg::GetVersionRequest* /*in*/,
                   cg::GetVersionReply* out) override {
    return new Unary(
        gate_, context, "CompilerGym/GetVersion",
        [this](Cancellation& call) { return adapter_.Describe(call); },
        [out](const Described& problem) {
          out->set_service_version(kProtocolVersion);
          out->set_compiler_version(
              std::string(absl::StripPrefix(problem->env->spec.compiler_version, "LLVM ")) +
              " x86_64-unknown-linux-gnu");
        });
  }

  Call* GetSpaces(Context* context, const cg::GetSpacesRequest* /*in*/,
                  cg::GetSpacesReply* out) override {
    return new Unary(
        gate_, context, "CompilerGym/GetSpaces",
        [this](Cancellation& call) { return adapter_.Describe(call); },
        [out](const Described& problem) { WriteSpaces(*problem->actions, *out); });
  }

  Call* StartSession(Context* context, const cg::StartSessionRequest* in,
                     cg::StartSessionReply* out) override {
    return new Unary(
        gate_, context, "CompilerGym/StartSession",
        [this, in](Cancellation& call) { return adapter_.Start(*in, call); },
        [out](const Adapter::Stepped& start) {
          out->set_session_id(start.session);
          WriteAll(start.observed, *out);
        });
  }

  Call* ForkSession(Context* context, const cg::ForkSessionRequest* in,
                    cg::ForkSessionReply* out) override {
    return new Unary(
        gate_, context, "CompilerGym/ForkSession",
        [this, in](Cancellation& call) { return adapter_.Fork(in->session_id(), call); },
        [out](int64_t id) { out->set_session_id(id); });
  }

  Call* EndSession(Context* context, const cg::EndSessionRequest* in,
                   cg::EndSessionReply* out) override {
    return new Unary(
        gate_, context, "CompilerGym/EndSession",
        [this, in](Cancellation& call) { return adapter_.End(in->session_id(), call); },
        [out](int64_t left) { out->set_remaining_sessions(static_cast<int32_t>(left)); });
  }

  Call* Step(Context* context, const cg::StepRequest* in, cg::StepReply* out) override {
    return new Unary(
        gate_, context, "CompilerGym/Step",
        [this, in](Cancellation& call) { return adapter_.Step(*in, call); },
        [out](const Adapter::Stepped& stepped) {
          out->set_action_had_no_effect(!stepped.changed);
          WriteAll(stepped.observed, *out);
        });
  }

  Call* AddBenchmark(Context* context, const cg::AddBenchmarkRequest* in,
                     cg::AddBenchmarkReply* /*out*/) override {
    return new Unary(
        gate_, context, "CompilerGym/AddBenchmark",
        [this, in](Cancellation& call) { return adapter_.Add(*in, call); }, [](std::monostate) {});
  }

  Call* SendSessionParameter(Context* context, const cg::SendSessionParameterRequest* in,
                             cg::SendSessionParameterReply* out) override {
    return new Unary(
        gate_, context, "CompilerGym/SendSessionParameter",
        [this, in](Cancellation& call) { return adapter_.Send(*in, call); },
        [out](const std::vector<std::string>& replies) {
          out->mutable_reply()->Assign(replies.begin(), replies.end());
        });
  }

 private:
  Gate& gate_;
  Adapter adapter_;
};

}  // namespace
}  // namespace optgym::compilergym

namespace optgym {

Result<std::unique_ptr<grpc::Service>> MakeCompilerGymService(
    Gate& gate, const compilergym::Resources& resources, const std::vector<std::string>& readable,
    bool experimental) {
  std::vector<fs::path> folders;
  for (const std::string& folder : readable) {
    if (!IsFolder(folder)) {
      return BadFlag("--readable-dirs: " + Quote(folder) + " is no folder");
    }
    folders.push_back(RealPath(folder));
  }
  return {
      std::make_unique<compilergym::Service>(gate, resources, std::move(folders), experimental)};
}

}  // namespace optgym
