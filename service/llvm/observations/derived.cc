#include "service/llvm/observations/derived.h"

namespace optgym {
namespace {

Options BaselineAt(const std::string& level) {
  return {{"level", level}, {kBaselineOption, level}};
}

// Adds the baselines and rewards of the observation `cost`, named `stem` and a suffix.
void AddCost(EnvSpec& spec, const std::string& cost, const std::string& stem) {
  spec.observations.push_back({.name = stem + "O0",
                               .description = cost + " at the start of the episode.",
                               .source = Source::kBaseline,
                               .of = cost});
  spec.rewards.push_back({cost, "The fall in " + cost + ".", cost});
  spec.rewards.push_back({stem + "Norm", "The fall in " + cost + ", as a share of " + stem + "O0.",
                          cost, Scale::kStart});
  for (const std::string level : {"O3", "Oz"}) {
    spec.observations.push_back({.name = stem + level,
                                 .description = cost + " after the stock -" + level + " pipeline.",
                                 .source = Source::kBaseline,
                                 .of = cost,
                                 .baseline = BaselineAt(level)});
    spec.rewards.push_back(
        {stem + level,
         "The fall in " + cost + ", scaled so that a total of 1 equals -" + level + ".", cost,
         Scale::kBaselineGain, stem + level});
  }
}

void AddRuns(EnvSpec& spec) {
  const auto count = [&](const char* name, const char* description, Source source, const char* of) {
    spec.observations.push_back(
        {.name = name, .description = description, .source = source, .of = of});
  };
  count("TextSizeBytes", "llvm-size's text column for the linked program.", Source::kLinkedSize,
        kObjectObservation);
  count("IsRunnable", "1 if the program has a way to run here, and otherwise 0.", Source::kRunnable,
        kIsForHost);
  count("OutputCheck", "1 if the program does what it does unoptimised, and otherwise an error.",
        Source::kCheck, kCheckingObject);
  count("ExecutedCost",
        "IR instructions executed in a checked run, weighted by the target's costs.",
        Source::kCountedCost, kCountingObject);

  const auto time = [&](const char* name, const char* description, Source source, const char* of,
                        int32_t length) -> ObservationSpec& {
    return spec.observations.emplace_back(ObservationSpec{.name = name,
                                                          .description = description,
                                                          .type = ObservationType::kFloats,
                                                          .shape = {length},
                                                          .source = source,
                                                          .of = of,
                                                          .baseline = BaselineAt("O3"),
                                                          .deterministic = false});
  };
  time("Buildtime", "Seconds to generate code and link.", Source::kBuildTime, kCodegenSeconds, 1);
  time("Runtime", "Wall seconds of each checked run.", Source::kTimes, kObjectObservation, -1);
  time("RuntimeO3", "The same for -O3, run in turn with it.", Source::kBaselineTimes,
       kObjectObservation, -1);
  time("RuntimeRatio", "The median of Runtime / RuntimeO3, and its 95% confidence interval.",
       Source::kTimeRatio, kObjectObservation, 3)
      .labels = {"estimate", "low", "high"};
  spec.rewards.push_back({"Runtime", "The fall in the median of Runtime, in seconds.", "Runtime"});
  spec.rewards.push_back({"RuntimeO3",
                          "The fall in RuntimeRatio, scaled so that a total of 1 equals -O3.",
                          "RuntimeRatio", Scale::kGainToOne});
}

}  // namespace

void AddDerivedSpaces(EnvSpec& spec) {
  spec.options.insert(
      spec.options.end(),
      {{"level",
        "The clang level for a source program's start, and for code generation.",
        "Oz",
        {"Oz", "O2", "O3"}},
       {"target", "The triple to compile a source program for. Empty for x86-64 Linux."},
       {"runs", "Timed runs in each Runtime.", "9", {}, {1, 1000}},
       {"warmup_runs", "Runs before them that are not timed.", "1", {}, {0, 1000}},
       {"sanitizer", "A sanitizer for OutputCheck.", "", {"", "address", "memory"}}});
  AddRuns(spec);
  AddCost(spec, "IrInstructionCount", "IrInstructionCount");
  AddCost(spec, "ObjectSize", "ObjectSize");
  AddCost(spec, "ObjectTextSizeBytes", "ObjectTextSize");
  AddCost(spec, "TextSizeBytes", "TextSize");
  AddCost(spec, "ExecutedCost", "ExecutedCost");
}

}  // namespace optgym
