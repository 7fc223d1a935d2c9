#ifndef OPTGYM_DATASETS_BENCHMARK_H_
#define OPTGYM_DATASETS_BENCHMARK_H_

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace optgym {

inline constexpr std::array<std::string_view, 3> kSplits = {"train", "validation", "test"};

enum class Language : uint8_t { kIr, kC, kCxx };

// By the ending, in any letter case, except that .C is C++ as it is to clang.
std::optional<Language> LanguageOf(std::string_view file);

struct SourceFile {
  std::string path;                // Relative to the benchmark's root.
  std::vector<std::string> flags;  // For clang, run in that root.
};

struct RunConfig {
  std::vector<std::string> args;
  std::string input;               // Standard input.
  std::vector<std::string> files;  // Copied from the root into the folder that it runs in.
  std::optional<std::string> expected_output;
};

// A program that episodes can start from: its sources are linked into one module.
struct Benchmark {
  std::string name;    // dataset/name
  std::string digest;  // Changes whenever anything else here, or any file's content, does.
  std::filesystem::path root;
  std::vector<SourceFile> sources;
  std::vector<std::string> libraries;  // Names, as for -l.
  std::optional<RunConfig> run;
  std::string project;
  std::string split;
  bool trusted = false;  // Shipped with optgym.
  // If set, the one source is no file: it is what this command prints.
  std::vector<std::string> generator;
  std::shared_ptr<const void> root_lock;  // Keeps `root` there when its dataset is replaced.
};

}  // namespace optgym

#endif  // OPTGYM_DATASETS_BENCHMARK_H_
