// A backend that drives an outside command: it looks for the flags with which zstd packs a file
// smallest. It builds against the installed headers alone. docs/backends.md walks through it.

#include <fstream>
#include <iterator>

#include "service/base/hash.h"
#include "service/env/worker/backend_main.h"

namespace {

using optgym::Action;
using optgym::BuildPlan;
using optgym::Observation;
using optgym::ObservationType;
using optgym::Options;
using optgym::Result;
using optgym::Source;

// Each action sets the zstd parameter of its name to the action's `value`.
optgym::ActionSpec Setting(const char* name, const char* description, int64_t least, int64_t most) {
  return {.name = name,
          .parameters = {{"value", description, std::to_string(most), {}, {least, most}}}};
}

const std::vector<optgym::ActionSpec> kSettings = {
    Setting("strategy", "From 1, the quickest, to 9, the most thorough.", 1, 9),
    Setting("searchLog", "The logarithm of the number of searches for a match.", 1, 10),
    Setting("minMatch", "The shortest match, in bytes.", 3, 7),
    Setting("targetLength", "The length of a match that is good enough.", 0, 999),
};

class Compressor final : public optgym::CompilationSession {
 public:
  explicit Compressor(const optgym::Program& program) {
    for (const optgym::Program::File& file : program.files) {
      std::ifstream stream(file.path, std::ios::binary);
      data_.append(std::istreambuf_iterator<char>(stream), {});
    }
  }

  // The daemon has checked the index and the value.
  Result<std::string> Apply(const Action& action) override {
    settings_[kSettings[action.index].name] = action.parameters.at("value");
    return std::string();
  }

  // The flag is the whole state, so episodes that reach the same settings share their results.
  Result<optgym::State> CurrentState(bool /*verify*/) override {
    const uint64_t hash = optgym::HashOf(Flag());
    const auto size = static_cast<int32_t>(kSettings.size());
    return optgym::State{.key = hash, .look = hash, .decision = {{"setting", size}}};
  }

  // A worker can start no process. It returns a plan, which the daemon runs in the sandbox.
  Result<Observation> Observe(std::string_view name) override {
    if (name == "Flag") return {Flag()};
    if (name == "Packed") {
      return {BuildPlan{.files = {{"data", data_}},
                        .commands = {{"zstd", Flag(), "data"}},
                        .output = "data.zst"}};
    }
    return {BuildPlan{.input = "data.zst", .commands = {{"zstd", "--test", "data.zst"}}}};
  }

 private:
  std::string Flag() const {
    std::string flag;
    for (const auto& [name, value] : settings_)
      flag += (flag.empty() ? "--zstd=" : ",") + name + "=" + value;
    return flag.empty() ? "-3" : flag;
  }

  std::string data_;
  Options settings_;
};

Result<std::unique_ptr<optgym::CompilationSession>> Open(const optgym::Program& program,
                                                         const Options& /*options*/) {
  return {std::make_unique<Compressor>(program)};
}

void Hint(const optgym::EnvSpec& /*spec*/, const optgym::RewardSpec& /*reward*/,
          optgym::SearchHints& hints) {
  hints.rival = "zstd's defaults";
  hints.check = "Unpacks";
}

}  // namespace

int main() {
  const optgym::EnvSpec spec{
      .name = "example-compress",
      .description = "Choose zstd's settings so that a file packs smallest.",
      .compiler_version = "zstd",
      .endings = {"*"},
      .tools = {"zstd"},
      .actions = kSettings,
      .phases = {"setting"},
      .observations = {{"Flag", "The settings, as a flag for zstd.", ObservationType::kText},
                       {.name = "Packed",
                        .description = "What zstd makes of the file.",
                        .type = ObservationType::kData,
                        .source = Source::kPlan},
                       {.name = "Size",
                        .description = "The bytes in Packed.",
                        .source = Source::kLength,
                        .of = "Packed"},
                       {.name = "Unpacks",
                        .description = "An error unless Packed unpacks to its checksum.",
                        .type = ObservationType::kText,
                        .source = Source::kPlan,
                        .of = "Packed"}},
      .rewards = {{"Size", "The fall in Size.", /*cost=*/"Size"}},
  };
  return optgym::BackendMain({{.spec = spec, .open = Open, .hints = Hint}});
}
