#include "service/env/spec_check.h"

#include <functional>

#include "catch2/catch_test_macros.hpp"
#include "catch2/matchers/catch_matchers_string.hpp"

namespace optgym {
namespace {

EnvSpec SoundSpec() {
  return {
      .name = "toy",
      .endings = {".txt"},
      .tools = {"zstd"},
      .options = {{"mode", "", "fast", {"fast", "slow"}}},
      .actions = {{.name = "level", .parameters = {{"value", "", "3", {}, {1, 19}}}}},
      .observations = {{.name = "Packed", .type = ObservationType::kData, .source = Source::kPlan},
                       {.name = "Size", .source = Source::kLength, .of = "Packed"}},
      .rewards = {{"Size", "", "Size"}}};
}

TEST_CASE("Each mistake in a spec is named") {
  REQUIRE(CheckSpec(SoundSpec()).ok());
  const std::vector<std::pair<std::string, std::function<void(EnvSpec&)>>> mistakes = {
      {R"(reward "Size": `cost`: unknown observation "Sise"; did you mean "Size"?)",
       [](EnvSpec& spec) { spec.rewards[0].cost = "Sise"; }},
      {R"("Packed" has the wrong type)", [](EnvSpec& spec) { spec.rewards[0].cost = "Packed"; }},
      {"`baseline`", [](EnvSpec& spec) { spec.rewards[0].scale = Scale::kBaselineGain; }},
      {R"(observation "Size": `of`)", [](EnvSpec& spec) { spec.observations[1].of = ""; }},
      {"circle", [](EnvSpec& spec) { spec.observations[0].of = "Packed"; }},
      {R"(`link` of "Packed")",
       [](EnvSpec& spec) { spec.observations[1].source = Source::kCheck; }},
      {"no `tools`", [](EnvSpec& spec) { spec.tools.clear(); }},
      {"no slash", [](EnvSpec& spec) { spec.tools = {"/bin/sh"}; }},
      {R"(ending "TXT")", [](EnvSpec& spec) { spec.endings = {"TXT"}; }},
      {R"("level" is there twice)", [](EnvSpec& spec) { spec.actions.push_back({"level"}); }},
      {"no actions", [](EnvSpec& spec) { spec.actions.clear(); }},
      {R"(unknown mode "quick")", [](EnvSpec& spec) { spec.options[0].default_value = "quick"; }},
      {R"(action "level": the range)",
       [](EnvSpec& spec) { spec.actions[0].parameters[0].range = {1}; }},
      {"`fingerprint`", [](EnvSpec& spec) { spec.options.push_back({kShortcutsOption}); }}};
  for (const auto& [message, make] : mistakes) {
    EnvSpec spec = SoundSpec();
    make(spec);
    const Status status = CheckSpec(spec);
    INFO(message);
    REQUIRE(!status.ok());
    CHECK_THAT(status.error().message, Catch::Matchers::ContainsSubstring(message));
  }
}

TEST_CASE("Values get their defaults, and a number has one spelling") {
  const std::vector<OptionSpec> specs = SoundSpec().actions[0].parameters;
  CHECK(*CompleteValues(specs, {}, "parameter") == Options{{"value", "3"}});
  CHECK(*CompleteValues(specs, {{"value", " +07"}}, "parameter") == Options{{"value", "7"}});
  for (const char* wrong : {"20", "", "7x", "1.5"}) {
    CHECK(CompleteValues(specs, {{"value", wrong}}, "parameter").error().reason == "BAD_PARAMETER");
  }
}

}  // namespace
}  // namespace optgym
