#include "client/cc/job.h"

#include <algorithm>
#include <array>
#include <iomanip>
#include <span>
#include <sstream>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "client/cc/understood_flags.h"
#include "service/backends/llvm/clang/platforms.h"

namespace optgym {
namespace {

constexpr std::array kOutputFlags = {"-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc"};
constexpr std::array kLanguages = {"c", "c++", "cpp-output", "c++-cpp-output"};

constexpr std::array kArchitectures = {"x86_64", "i386", "aarch64", "riscv32", "riscv64"};
// With these, clang records what each call passes.
constexpr std::array kFullDebugInfo = {"-debug-info-kind=constructor", "-debug-info-kind=limited",
                                       "-debug-info-kind=standalone",
                                       "-debug-info-kind=unused-types"};

// With these flags for LLVM, the user wants to see clang's own passes at work.
constexpr std::array kReportingFlags = {"-print",        "-debug",      "-stats", "-time-passes",
                                        "-pass-remarks", "-opt-bisect", "-view"};

bool Among(std::span<const char* const> names, std::string_view word) {
  return std::ranges::count(names, word) > 0;
}

bool IsBuiltIn(const std::string& triple) {
  if (triple.starts_with("thumbv") || triple.starts_with("armv") || triple.starts_with("wasm32"))
    return IsKnownTarget(triple);
  return Among(kArchitectures, triple.substr(0, triple.find('-'))) &&
         (triple.ends_with("-linux-gnu") || triple.ends_with("-linux-musl") ||
          triple.ends_with("-elf"));
}

}  // namespace

std::optional<DriverJob> DriverJob::Read(std::string_view line) {
  if (!line.starts_with(" \"")) return std::nullopt;
  DriverJob job;
  std::istringstream stream{std::string(line)};
  for (std::string word; stream >> std::quoted(word);) {
    // These two record the driver's command line, which had -### only so that it would print this.
    const bool records =
        !job.words_.empty() &&
        Among(std::array{"-dwarf-debug-flags", "-record-command-line"}, job.words_.back());
    if (const size_t at = word.find(" -###"); records && at != std::string::npos) word.erase(at, 5);
    job.words_.push_back(word);
  }
  return job;
}

bool DriverJob::Has(std::string_view flag) const { return std::ranges::count(words_, flag) > 0; }

std::string DriverJob::After(std::string_view flag) const {
  const auto found = std::find(words_.rbegin() + 1, words_.rend(), flag);
  return found == words_.rend() ? "" : *(found - 1);
}

bool DriverJob::Compiles() const {
  return Has("-cc1") && Among(kLanguages, After("-x")) &&
         std::ranges::any_of(kOutputFlags, [&](const char* flag) { return Has(flag); });
}

bool DriverJob::Links() const {
  const std::string name = fs::path(words_[0]).stem();
  return name == "ld" || name.ends_with("-ld") || name == "mold" || name == "lld";
}

bool DriverJob::LinksWithLld() const {
  const std::string name = fs::path(words_[0]).filename();
  return Links() && (absl::StrContains(name, "lld") || name == "wasm-ld");
}

DriverJob DriverJob::Into(const fs::path& output) const {
  DriverJob job = *this;
  *(std::find(job.words_.rbegin() + 1, job.words_.rend(), "-o") - 1) = output;
  return job;
}

std::string DriverJob::level() const {
  const auto is_level = [](const std::string& word) { return word.starts_with("-O"); };
  const auto found = std::find_if(words_.rbegin(), words_.rend(), is_level);
  if (found == words_.rend() || *found == "-O0" || *found == "-Og") return "";
  return Among(std::array{"-O1", "-O2", "-Os", "-Oz"}, *found) ? found->substr(1) : "O3";
}

std::string DriverJob::product() const {
  if (Has("-emit-obj")) return kObjectObservation;
  return Has("-S") ? "Assembly" : "";
}

bool DriverJob::Unrolls() const {
  return Has("-funroll-loops") || (level() != "O1" && !Has("-fno-unroll-loops"));
}

std::vector<std::string> DriverJob::OwnTuning() const {
  std::vector<std::string> flags;
  const auto compare = [&](const std::string& name, bool on, bool usually) {
    if (on != usually) flags.push_back((on ? "-f" : "-fno-") + name);
  };
  const bool beyond_o1 = level() != "O1";
  compare("vectorize", Has("-vectorize-loops"), beyond_o1 && level() != "Oz");
  compare("slp-vectorize", Has("-vectorize-slp"), beyond_o1);
  compare("unroll-loops", Unrolls(), beyond_o1);
  return flags;
}

std::vector<std::string> DriverJob::NotUnderstoodBy(const EnvSpec& env) const {
  std::vector<std::string> flags = NotUnderstood({words_.begin() + 1, words_.end() - 1}, env.stage);
  if (!IsBuiltIn(After("-triple"))) flags.push_back("--target=" + After("-triple"));
  for (size_t i = 1; i < words_.size(); ++i) {
    const auto starts = [&](const char* name) {
      return absl::StrContains(words_[i].substr(0, 16), name);
    };
    if (words_[i - 1] == "-mllvm" &&
        (!words_[i].starts_with('-') || std::ranges::any_of(kReportingFlags, starts)))
      flags.push_back(words_[i]);
  }
  if (!Has("-discard-value-names")) flags.emplace_back("-fno-discard-value-names");
  if (const std::string model = After("-mrelocation-model"); model != "pic" && model != "static") {
    flags.push_back("-mrelocation-model " + model);
  }
  if (env.stage == Stage::kOptimiser &&
      std::ranges::count(env.options, "tuning", &OptionSpec::name) == 0) {
    std::ranges::copy(OwnTuning(), std::back_inserter(flags));
  }
  return flags;
}

Options DriverJob::options() const {
  const auto list = [](std::initializer_list<std::pair<const char*, bool>> items) {
    std::vector<std::string_view> names;
    for (const auto& [name, on] : items) {
      if (on) names.emplace_back(name);
    }
    return absl::StrJoin(names, ",");
  };
  const bool describes_calls =
      std::ranges::any_of(kFullDebugInfo, [&](const char* flag) { return Has(flag); });
  return {{"level", level()},
          {"tool", "clang"},
          {"tuning", list({{"vectorize-loops", Has("-vectorize-loops")},
                           {"vectorize-slp", Has("-vectorize-slp")},
                           {"unroll-loops", Unrolls()},
                           {"none", !Unrolls()}})},
          {"optimize", "false"},
          {"strip", "false"},
          {"codegen", list({{"addrsig", Has("-faddrsig")}, {"call-site-info", describes_calls}})}};
}

std::vector<std::string> DriverJob::Front(const fs::path& bitcode, bool optimise) const {
  std::vector<std::string> words = Into(bitcode).words_;
  std::erase(words, "-flto=thin");  // It has a writer of its own, for what is optimised already.
  std::ranges::replace_if(
      words, [](const std::string& word) { return Among(kOutputFlags, word); }, "-emit-llvm-bc");
  words.emplace_back("-emit-llvm-uselists");
  if (!optimise) words.emplace_back("-disable-llvm-passes");
  return words;
}

std::vector<std::string> DriverJob::Back(const fs::path& bitcode) const {
  // It ends in `-x LANGUAGE SOURCE`. IR has no preprocessor, so the dependency file is left alone.
  std::vector<std::string> words(words_.begin(), words_.end() - 2);
  words.insert(words.end(), {"ir", bitcode, "-disable-llvm-passes", "-fno-caret-diagnostics"});
  return words;
}

}  // namespace optgym
