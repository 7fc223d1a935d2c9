#include "service/rpc/daemon.h"

#include <arpa/inet.h>
#include <sys/resource.h>

#include <future>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "grpcpp/health_check_service_interface.h"
#include "grpcpp/impl/service_type.h"
#include "grpcpp/server.h"
#include "grpcpp/server_builder.h"
#include "service/env/names.h"
#include "service/rpc/gym_service.h"
#include "service/session/engine.h"
#include "spdlog/spdlog.h"

namespace optgym {
namespace {

constexpr auto kGrace = std::chrono::seconds(1);

bool IsLoopback(const std::string& host) {
  in_addr address{};
  return host == "localhost" || host == "[::1]" ||
         (inet_pton(AF_INET, host.c_str(), &address) == 1 && ntohl(address.s_addr) >> 24 == 127);
}

// Gives the host, or "" for a Unix socket.
Result<std::string> CheckAddress(const Daemon::Config& config) {
  if (config.listen.starts_with("unix:")) return std::string();
  const size_t colon = config.listen.rfind(':');
  uint32_t port = 0;
  if (colon == std::string::npos || colon == 0 ||
      !absl::SimpleAtoi(config.listen.substr(colon + 1), &port) || port > UINT16_MAX) {
    return Error{Code::kInvalidArgument, "BAD_FLAG",
                 "--listen is " + Quote(config.listen) + "; give HOST:PORT or unix:PATH"};
  }
  std::string host = config.listen.substr(0, colon);
  if (!IsLoopback(host) && !config.allow_unauthenticated) {
    return Error{
        Code::kInvalidArgument, "BAD_FLAG",
        "anyone who can reach " + config.listen +
            " could run programs here; listen on loopback, or add --allow-unauthenticated"};
  }
  return host;
}

void AllowManyFiles() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

class RunningDaemon final : public Daemon {
 public:
  ~RunningDaemon() override {
    if (server_) {
      server_->GetHealthCheckService()->Shutdown();
      server_->Shutdown(std::chrono::system_clock::now() + kGrace);
      server_.reset();
    }
    loop_.Stop();
    loop_.Enter([this] { engine_.reset(); });
  }

  Status Open(const Config& config) {
    OPTGYM_TRY(config.limits.Validate());
    OPTGYM_ASSIGN(const std::string host, CheckAddress(config));
    AllowManyFiles();
    OPTGYM_TRY(StartEngine(config));
    return Listen(config, host);
  }

  const std::string& address() const override { return address_; }

 private:
  Status StartEngine(const Config& config) {
    const Installation installation = Installation::OfThisProgram();
    OPTGYM_TRY(MakeFolder(config.data_dir));
    const fs::path data_dir = fs::canonical(config.data_dir);
    OPTGYM_ASSIGN(scratch_, ScratchSpace::In(data_dir / "tmp"));
    OPTGYM_ASSIGN(catalog_, Catalog::Open(installation, data_dir, *scratch_));
    sandbox_ = std::make_unique<Sandbox>(installation, config.sandbox);
    if (const auto& refusal = sandbox_->refusal()) spdlog::warn("{}", refusal->message);
    const Limits& limits = config.limits;
    frontend_ = std::make_unique<Frontend>(
        *sandbox_, *scratch_, data_dir / "cache",
        Frontend::Bounds{std::chrono::milliseconds(limits.compile_timeout_ms),
                         limits.worker_memory_mb << 20, limits.disk_cache_mb << 20});
    executor_ = std::make_unique<Executor>(
        *sandbox_, *scratch_,
        Executor::Bounds{std::chrono::milliseconds(limits.compile_timeout_ms),
                         limits.worker_memory_mb << 20, limits.run_output_mb << 20});
    models_ =
        std::make_unique<ModelStore>(installation.Models(), data_dir / "models-v1", *scratch_);
    engine_ = std::make_unique<Engine>(loop_, limits, *catalog_, *frontend_, *executor_, *models_);

    std::vector<std::string> backends;
    backends.reserve(config.backends.size());
    for (const std::string& backend : config.backends) {
      backends.push_back(absl::StrContains(backend, '/')
                             ? fs::absolute(backend)
                             : installation.Helper("optgym-" + backend));
    }
    std::promise<Status> started;
    std::future<Status> status = started.get_future();
    loop_.Enter([&] { StartBackends(backends, std::move(started)); });
    return status.get();
  }

  Detached StartBackends(const std::vector<std::string>& backends, std::promise<Status> started) {
    started.set_value(co_await engine_->Start(backends));
  }

  Status Listen(const Config& config, const std::string& host) {
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    service_ = MakeGymService(*engine_);
    grpc::ServerBuilder builder;
    int port = 0;
    builder.AddListeningPort(config.listen, grpc::InsecureServerCredentials(), &port);
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);  // Two daemons must not share a port.
    builder.SetMaxReceiveMessageSize(
        static_cast<int>(std::min<int64_t>(config.limits.max_message_mb << 20, INT32_MAX)));
    builder.RegisterService(service_.get());
    server_ = builder.BuildAndStart();
    if (!server_) {
      return Error{Code::kUnavailable, "BAD_FLAG",
                   "can't listen on " + config.listen + "; is another daemon there? See --listen"};
    }
    server_->GetHealthCheckService()->SetServingStatus("optgym.v1.Gym", true);
    address_ = host.empty() ? config.listen : absl::StrCat(host, ":", port);
    return {};
  }

  Loop loop_;
  std::unique_ptr<ScratchSpace> scratch_;
  std::unique_ptr<Catalog> catalog_;
  std::unique_ptr<Sandbox> sandbox_;
  std::unique_ptr<Frontend> frontend_;
  std::unique_ptr<Executor> executor_;
  std::unique_ptr<ModelStore> models_;
  std::unique_ptr<Engine> engine_;
  std::unique_ptr<grpc::Service> service_;
  std::unique_ptr<grpc::Server> server_;
  std::string address_;
};

}  // namespace

Result<std::unique_ptr<Daemon>> Daemon::Start(const Config& config) {
  auto daemon = std::make_unique<RunningDaemon>();
  OPTGYM_TRY(daemon->Open(config));
  return {std::move(daemon)};
}

}  // namespace optgym
