// A whole backend: reach 1 from a number in few steps. docs/backends.md walks through it.

#include <charconv>
#include <memory>

#include "service/base/names.h"
#include "service/env/compilation_session.h"
#include "service/env/worker/backend_main.h"

namespace optgym {
namespace {

enum Move : uint8_t { kDecrement, kHalve, kWait };

class Countdown final : public CompilationSession {
 public:
  explicit Countdown(int64_t number) : number_(number) {}

  Result<std::string> Apply(const Action& action) override {
    if (action.index == kDecrement) --number_;
    if (action.index == kHalve) number_ /= 2;
    return std::string();
  }

  Result<State> CurrentState(bool /*verify*/) override {
    State state{.key = static_cast<uint64_t>(number_), .look = static_cast<uint64_t>(number_)};
    if (number_ == 1) {
      state.done_reason = "reached 1";
    } else {
      state.decision = {.phase = "move", .size = 3};
      if (number_ % 2 != 0) state.decision->legal = {kDecrement, kWait};
    }
    return state;
  }

  Result<Observation> Observe(std::string_view /*name*/) override { return Observation(number_); }

 private:
  int64_t number_;
};

Result<std::unique_ptr<CompilationSession>> Open(const Program& /*program*/,
                                                 const Options& options) {
  const std::string& text = options.at("start");
  int64_t start = 0;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data(), end, start).ptr != end || start < 1) {
    return Error{Code::kInvalidArgument, "BAD_OPTION",
                 "option start is " + Quote(text) + "; give a whole number from 1 up"};
  }
  return {std::make_unique<Countdown>(start)};
}

}  // namespace
}  // namespace optgym

int main() {
  const optgym::EnvSpec spec{
      .name = "example-countdown",
      .description = "Reach 1 from a number. Only an even number can be halved.",
      .compiler_version = "none",
      .options = {{"start", "The first number.", "100"}},
      .actions = {{"decrement"}, {"halve"}, {"wait"}},
      .phases = {"move"},
      .observations = {{"Number", "The present number."}},
      .rewards = {{"Progress", "The fall in the number.", /*cost=*/"Number"}},
  };
  return optgym::BackendMain({{spec, optgym::Open}});
}
