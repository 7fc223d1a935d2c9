#include "service/daemon/ops/health.h"

#include "service/base/async/await.h"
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

Health::Health(Gate& gate, const ScratchSpace& scratch, grpc::HealthCheckServiceInterface& service)
    : gate_(gate), scratch_(scratch), service_(service) {
  SetComplaint("");
  engine_watch_ = std::jthread([this] { CheckEngine(); });
  watch_ = std::jthread([this] { CheckTheRest(); });
}

Health::~Health() {
  stop_.Notify();
  gate_.engine().loop().Enter([this] { stopping_.Cancel(); });
}

void Health::Drain() {
  const absl::MutexLock lock(mutex_);
  draining_ = true;
  Publish();
}

void Health::SetComplaint(std::string complaint) {
  const absl::MutexLock lock(mutex_);
  complaint_ = std::move(complaint);
  Publish();
}

bool Health::Rest() const {
  return !stop_.WaitForNotificationWithTimeout(absl::FromChrono(kPeriod));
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

void Health::CheckEngine() {
  Engine& engine = gate_.engine();
  while (Rest()) {
    Status status = Await<Status>(engine.loop(), [&] { return engine.CheckBackends(stopping_); });
    if (stop_.HasBeenNotified()) return;
    const absl::MutexLock lock(mutex_);
    backends_ = std::move(status);
    answered_ = Clock::now();
    Publish();
  }
}

void Health::CheckTheRest() {
  for (int64_t period = 0; Rest(); ++period) {
    if (period % kPeriodsBetweenWrites != 0) continue;
    Status status = TryWriting(scratch_);
    const absl::MutexLock lock(mutex_);
    storage_ = std::move(status);
    Publish();
  }
}

}  // namespace optgym
