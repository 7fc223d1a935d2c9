#include "client/cc/job.h"

#include <algorithm>
#include <array>
#include <iomanip>
#include <span>
#include <sstream>

#include "absl/strings/str_join.h"

namespace optgym {
namespace {

constexpr std::array kOutputFlags = {"-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc"};
constexpr std::array kLanguages = {"c", "c++", "cpp-output", "c++-cpp-output"};

// Each is the start of a flag of `clang -cc1`.
constexpr std::array kOptimiserObstacles = {"-fsanitize",
                                            "-fprofile-instrument=",
                                            "-fprofile-instrument-use=llvm",
                                            "-fprofile-instrument-use=csllvm",
                                            "-fprofile-sample-use",
                                            "-coverage-data-file",
                                            "-fmemory-profile",
                                            "-fpseudo-probe",
                                            "-fpass-plugin",
                                            "-fmerge-functions",
                                            "-fveclib",
                                            "-disable-llvm-passes"};
constexpr std::array kCodeGeneratorObstacles = {"-emit-llvm",
                                                "-split-dwarf",
                                                "-fbasic-block-",
                                                "-fsplit-machine-functions",
                                                "-femulated-tls",
                                                "-fstack-size-section",
                                                "-stack-usage-file",
                                                "-no-integrated-as",
                                                "-fno-use-init-array",
                                                "-fno-unique-section-names",
                                                "-fno-zero-initialized-in-bss",
                                                "-fxray-",
                                                "-mllvm",
                                                "-enable-tlsdesc",
                                                "-falign-loops",
                                                "-mrelax-relocations=no",
                                                "-fwarn-stack-size",
                                                "--compress-debug-sections",
                                                "-ffp-contract=fast",
                                                "-exception-model=sjlj"};
// With it, the real optimiser runs at the link.
constexpr std::array kObstacles = {"-flto", "-ffat-lto-objects"};

bool Among(std::span<const char* const> names, std::string_view word) {
  return std::ranges::count(names, word) > 0;
}

}  // namespace

std::optional<DriverJob> DriverJob::Read(std::string_view line) {
  if (!line.starts_with(" \"")) return std::nullopt;
  DriverJob job;
  std::istringstream stream{std::string(line)};
  for (std::string word; stream >> std::quoted(word);) job.words_.push_back(word);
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

std::optional<std::string> DriverJob::Obstacle(Stage stage) const {
  using Prefixes = std::span<const char* const>;
  const Prefixes own =
      stage == Stage::kOptimiser ? Prefixes(kOptimiserObstacles) : kCodeGeneratorObstacles;
  for (const Prefixes prefixes : {Prefixes(kObstacles), own}) {
    for (const std::string& word : words_) {
      const auto starts = [&](const char* prefix) { return word.starts_with(prefix); };
      if (std::ranges::any_of(prefixes, starts)) return word;
    }
  }
  return std::nullopt;
}

Options DriverJob::options() const {
  const auto present = [&](std::initializer_list<std::pair<const char*, const char*>> flags) {
    std::vector<std::string_view> names;
    for (const auto& [flag, name] : flags) {
      if (Has(flag)) names.emplace_back(name);
    }
    return absl::StrJoin(names, ",");
  };
  const std::string tuning =
      present({{"-vectorize-loops", "vectorize-loops"}, {"-vectorize-slp", "vectorize-slp"}});
  const bool unrolls = Has("-funroll-loops") || (level() != "O1" && !Has("-fno-unroll-loops"));
  return {{"level", level()},
          {"tool", "clang"},
          {"tuning", tuning + (unrolls ? ",unroll-loops" : ",none")},
          {"optimize", "false"},
          {"codegen", present({{"-ffunction-sections", "function-sections"},
                               {"-fdata-sections", "data-sections"},
                               {"-faddrsig", "addrsig"},
                               {"-debug-info-kind=constructor", "call-site-info"},
                               {"-debug-info-kind=standalone", "call-site-info"}}) +
                          (After("-mrelocation-model") == "static" ? ",static" : "")}};
}

std::vector<std::string> DriverJob::Front(const fs::path& bitcode, bool optimise) const {
  std::vector<std::string> words = words_;
  std::ranges::replace_if(
      words, [](const std::string& word) { return Among(kOutputFlags, word); }, "-emit-llvm-bc");
  *(std::find(words.rbegin() + 1, words.rend(), "-o") - 1) = bitcode;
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
