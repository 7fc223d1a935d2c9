#include "service/daemon/health.h"

#include "service/async/await.h"
#include "spdlog/spdlog.h"

namespace optgym {
namespace {

constexpr auto kPeriod = std::chrono::seconds(1);
constexpr auto kPatience = std::chrono::seconds(60);
constexpr int kPeriodsBetweenWrites = 5;

Status TryWriting(const ScratchSpace& scratch) {
  OPTGYM_ASSIGN(const auto folder, scratch.NewFolder());
  return WriteFile(folder->path() / "probe", std::string(64 << 10, 'x'));
}

}  // namespace

Health::Health(Gate& gate, grpc::HealthCheckServiceInterface& service)
    : gate_(gate), service_(service) {
  Publish();
  engine_watch_ = std::jthread([this](const std::stop_token& stop) { CheckEngine(stop); });
  watch_ = std::jthread([this](const std::stop_token& stop) { CheckTheRest(stop); });
}

Health::~Health() {
  engine_watch_.request_stop();
  watch_.request_stop();
  gate_.engine().core().loop.Enter([this] { stopping_.Cancel(); });
}

void Health::Drain() {
  const std::scoped_lock lock(mutex_);
  draining_ = true;
  Publish();
}

void Health::SetComplaint(std::string complaint) {
  const std::scoped_lock lock(mutex_);
  complaint_ = std::move(complaint);
  Publish();
}

bool Health::Rest(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  return !never_.wait_for(lock, stop, kPeriod, [&] { return stop.stop_requested(); });
}

void Health::Publish() {
  std::vector<std::string> troubles;
  if (draining_) troubles.emplace_back("it is stopping");
  if (!backends_.ok()) troubles.push_back(backends_.error().message);
  if (Clock::now() - answered_ > kPatience) troubles.emplace_back("its engine does not answer");
  const bool serving = troubles.empty();
  if (!storage_.ok()) troubles.push_back(storage_.error().message);
  if (!complaint_.empty()) troubles.push_back(complaint_);
  const size_t before = gate_.troubles().size();
  if (troubles.size() > before && !draining_) spdlog::error("unhealthy: {}", troubles.back());
  if (troubles.empty() && before > 0) spdlog::info("healthy again");
  gate_.SetTroubles(std::move(troubles));
  for (const char* name : {"", "optgym.v1.Gym", "compiler_gym.CompilerGymService"}) {
    service_.SetServingStatus(name, serving);
  }
  service_.SetServingStatus("optgym.storage", storage_.ok());
}

void Health::CheckEngine(const std::stop_token& stop) {
  Engine& engine = gate_.engine();
  while (Rest(stop)) {
    Status status =
        Await<Status>(engine.core().loop, [&] { return engine.CheckBackends(stopping_); });
    if (stop.stop_requested()) return;
    const std::scoped_lock lock(mutex_);
    backends_ = std::move(status);
    answered_ = Clock::now();
    Publish();
  }
}

void Health::CheckTheRest(const std::stop_token& stop) {
  for (int64_t period = 0; Rest(stop); ++period) {
    if (period % kPeriodsBetweenWrites != 0) continue;
    Status status = TryWriting(gate_.engine().core().executor.scratch());
    const std::scoped_lock lock(mutex_);
    storage_ = std::move(status);
    Publish();
  }
}

}  // namespace optgym
