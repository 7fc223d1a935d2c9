// A backend whose plans and spec go wrong as a test asks, and whose programs are names alone.

#include <bit>

#include "service/env/worker/backend_main.h"

namespace optgym {
namespace {

const auto kNoCode = std::bit_cast<Code>(uint8_t{0});

class Planner final : public CompilationSession {
 public:
  Planner(std::string name, Options options)
      : name_(std::move(name)), options_(std::move(options)) {}

  Result<std::string> Apply(const Action& /*action*/) override {
    return Error{kNoCode, "two\nlines", "it can't wait"};
  }

  Result<State> CurrentState(bool /*verify*/) override {
    return State{.decision = Decision{.size = 1}};
  }

  Result<Observation> Observe(std::string_view name) override {
    if (name == "Name") return {name_};
    if (name == "Refused") return Error{kNoCode, "two\nlines", "it is refused"};
    return {BuildPlan{.files = {{options_.at("file"), "so 42 it is"}},
                      .commands = {{options_.at("tool"), options_.at("first"),
                                    options_.at("second"), options_.at("third")}},
                      .output = options_.at("output")}};
  }

 private:
  const std::string name_;
  const Options options_;
};

}  // namespace
}  // namespace optgym

// Its mistake, if any, is the name that it is started by.
int main(int /*argc*/, char** argv) {
  using optgym::ObservationType;
  using optgym::Source;
  optgym::EnvSpec spec{
      .name = "planner",
      .endings = {".note"},
      .generators = {"square-v0"},
      .tools = {"cat", "ln", "date"},
      .options = {{"tool", "", "cat"},
                  {"first", "", "--"},
                  {"second", "", "/dev/null"},
                  {"third", "", "given"},
                  {"file", "", "given"},
                  {"output"}},
      .actions = {{"wait"}},
      .observations = {{"Name", "", ObservationType::kText},
                       {.name = "Text", .type = ObservationType::kText, .source = Source::kPlan},
                       {.name = "Number", .source = Source::kPlan},
                       {"Unplanned"},
                       {"Refused"},
                       {.name = "Fresh",
                        .type = ObservationType::kText,
                        .source = Source::kPlan,
                        .deterministic = false}},
      .rewards = {{"Fall", "", "Number"}}};
  const std::string_view started = argv[0];
  if (started.ends_with("wrong-cost")) spec.rewards[0].cost = "Numbre";
  if (started.ends_with("wrong-tool")) spec.tools.emplace_back("no-such-tool");
  const auto open = [](const optgym::Program& program, const optgym::Options& options) {
    return optgym::Result<std::unique_ptr<optgym::CompilationSession>>(
        std::make_unique<optgym::Planner>(program.name, options));
  };
  return optgym::BackendMain({{spec, open}});
}
