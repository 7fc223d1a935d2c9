// A counter, for the unit tests of the daemon's parts. Its key is its count, so paths can meet.

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <ctime>

#include "service/env/worker/backend_main.h"

namespace optgym {
namespace {

enum Move : uint8_t { kAdd, kDouble, kWait, kSlowAdd, kCrash, kDie, kAddPid };

class Counter final : public CompilationSession {
 public:
  Result<std::string> Apply(const Action& action) override {
    if (action.index == kAdd) count_ += std::stoi(action.parameters.at("by"));
    if (action.index == kDouble) count_ *= 2;
    if (action.index == kSlowAdd) {
      for (const std::clock_t start = std::clock(); std::clock() - start < CLOCKS_PER_SEC / 20;) {
      }
      ++count_;
    }
    if (action.index == kCrash) std::abort();
    if (action.index == kDie) kill(getpid(), SIGKILL);
    if (action.index == kAddPid) count_ += getpid();
    return std::string();
  }

  Result<State> CurrentState(bool /*verify*/) override {
    const auto key = static_cast<uint64_t>(count_);
    return State{.key = key, .look = key, .decision = Decision{.size = kAddPid + 1}};
  }

  Result<Observation> Observe(std::string_view /*name*/) override { return {count_}; }

 private:
  int64_t count_ = 1;
};

}  // namespace
}  // namespace optgym

int main() {
  const optgym::EnvSpec spec{
      .name = "counter",
      .actions = {{.name = "add", .parameters = {{"by", "", "1", {}, {1, 9}}}},
                  {"double"},
                  {"wait"},
                  {"slow-add"},
                  {"crash"},
                  {"die"},
                  {"add-pid"}},
      .observations = {{"Count"}},
      .rewards = {{"Fall", "", "Count"}}};
  const auto open = [](const optgym::Program&, const optgym::Options&) {
    return optgym::Result<std::unique_ptr<optgym::CompilationSession>>(
        std::make_unique<optgym::Counter>());
  };
  return optgym::BackendMain({{spec, open}});
}
