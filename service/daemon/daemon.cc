#include "service/daemon/daemon.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <sys/resource.h>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "service/async/await.h"
#include "service/daemon/health.h"
#include "service/daemon/metrics.h"
#include "service/rpc/compilergym/service.h"
#include "service/rpc/gym_service.h"
#include "spdlog/spdlog.h"

namespace optgym {
namespace {

constexpr auto kGrace = std::chrono::seconds(1);

// A session that has not been used for this long holds up no drain.
constexpr auto kQuiet = std::chrono::seconds(2);

// A client that vanishes without closing its connection is noticed after about this long.
constexpr int kKeepaliveMillis = 120'000;

void AllowManyFiles() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

class RunningDaemon final : public Daemon {
 public:
  ~RunningDaemon() override {
    health_.reset();
    if (server_) {
      server_->GetHealthCheckService()->Shutdown();
      server_->Shutdown(std::chrono::system_clock::now() + kGrace);
      server_.reset();
    }
    metrics_.reset();
    if (engine_)
      std::ignore = Await<Status>(loop_, [&] { return engine_->core().background.Stop(); });
    loop_.Stop();
    loop_.Enter([this] { engine_.reset(); });
  }

  Status Open(const Config& config) {
    OPTGYM_TRY(config.limits.Validate());
    OPTGYM_ASSIGN(const std::string host, config.access.Check());
    AllowManyFiles();
    OPTGYM_TRY(StartEngine(config));
    gate_ = std::make_unique<Gate>(*engine_);
    tokens_ = config.access.tokens;
    OPTGYM_ASSIGN(const size_t tokens, tokens_.empty() ? 1 : gate_->callers().LoadTokens(tokens_));
    if (tokens == 0) return BadFlag("--tokens: the file has no token");
    if (!config.metrics_listen.empty()) {
      OPTGYM_ASSIGN(metrics_, Metrics::Start(config.metrics_listen, *gate_));
      metrics_address_ = metrics_->address();
    }
    return Listen(config, host);
  }

  const std::string& address() const override { return address_; }
  const std::string& metrics_address() const override { return metrics_address_; }

  void ReloadTokens() override {
    if (tokens_.empty()) return;
    const Result<size_t> count = gate_->callers().LoadTokens(tokens_);
    if (count.ok()) spdlog::info("read {} tokens", *count);
    health_->SetComplaint(count.ok() ? "" : count.error().message + "; the old tokens stay");
  }

  void Drain(const std::function<bool()>& wait) override {
    loop_.Enter([this] { engine_->Drain(); });
    health_->Drain();
    const Clock::time_point deadline =
        Clock::now() + std::chrono::seconds(engine_->core().limits.drain_seconds);
    while (Clock::now() < deadline) {
      bool sessions = false;
      loop_.Enter([&] { sessions = engine_->sessions().size() > 0; });
      if (gate_->QuietTime() > (sessions ? kQuiet : Clock::duration()) || !wait()) return;
    }
  }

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
    // A worker can only ever read folders that were there when it was confined.
    OPTGYM_TRY(MakeFolder(data_dir / "models-v1"));
    models_ =
        std::make_unique<ModelStore>(installation.Models(), data_dir / "models-v1", *scratch_);
    engine_ = std::make_unique<Engine>(loop_, limits, *catalog_, *frontend_, *executor_, *models_,
                                       data_dir);

    std::vector<std::string> backends;
    backends.reserve(config.backends.size());
    for (const std::string& backend : config.backends) {
      backends.push_back(absl::StrContains(backend, '/')
                             ? fs::absolute(backend)
                             : installation.Helper("optgym-" + backend));
    }
    return Await<Status>(loop_, [&] { return engine_->Start(backends, config.sandbox); });
  }

  Status Listen(const Config& config, const std::string& host) {
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    services_.push_back(MakeGymService(*gate_));
    OPTGYM_ASSIGN(services_.emplace_back(),
                  MakeCompilerGymService(*gate_, config.readable_dirs, config.experimental));
    OPTGYM_ASSIGN(const auto credentials, config.access.Credentials(*gate_));
    const std::string& listen = config.access.listen;
    grpc::ServerBuilder builder;
    int port = 0;
    builder.AddListeningPort(listen, credentials, &port);
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveMillis);
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);  // Two daemons must not share a port.
    builder.SetMaxReceiveMessageSize(
        static_cast<int>(std::min<int64_t>(config.limits.max_message_mb << 20, INT32_MAX)));
    for (const auto& service : services_) builder.RegisterService(service.get());
    server_ = builder.BuildAndStart();
    if (!server_) {
      return Error{Code::kUnavailable, "BAD_FLAG",
                   "can't listen on " + listen + "; " +
                       (config.access.tls_key.empty() ? "" : "does --tls-key fit --tls-cert? Or ") +
                       "is another daemon there? See --listen"};
    }
    health_ = std::make_unique<Health>(*gate_, *server_->GetHealthCheckService());
    address_ = host.empty() ? listen : absl::StrCat(host, ":", port);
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
  std::unique_ptr<Gate> gate_;
  std::unique_ptr<Metrics> metrics_;
  std::vector<std::unique_ptr<grpc::Service>> services_;
  std::unique_ptr<grpc::Server> server_;
  std::unique_ptr<Health> health_;
  std::string tokens_;
  std::string metrics_address_;
  std::string address_;
};

}  // namespace

Result<std::unique_ptr<Daemon>> Daemon::Start(const Config& config) {
  auto daemon = std::make_unique<RunningDaemon>();
  OPTGYM_TRY(daemon->Open(config));
  return {std::move(daemon)};
}

}  // namespace optgym
