#ifndef OPTGYM_SERVICE_DATASETS_CATALOG_BENCHMARK_H_
#define OPTGYM_SERVICE_DATASETS_CATALOG_BENCHMARK_H_

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "service/env/program.h"

namespace optgym {

inline constexpr std::array<std::string_view, 3> kSplits = {"train", "validation", "test"};

struct SourceFile {
  std::string path;                // Relative to the benchmark's root.
  std::vector<std::string> flags;  // For its compiler, run in that root.
};

struct RunConfig {
  std::vector<std::string> args;
  std::string input;               // Standard input.
  std::vector<std::string> files;  // Copied from the root into the folder that it runs in.
  std::optional<std::string> expected_output;
};

// A program that episodes can start from. Once it has a name, it never changes.
struct Benchmark {
  std::string name;    // dataset/name
  std::string digest;  // Changes whenever anything else here, or any file's content, does.
  std::filesystem::path root;
  std::vector<SourceFile> sources;
  std::vector<std::string> libraries;  // Names, as for -l.
  std::vector<std::string> link;       // See Program.
  std::optional<RunConfig> run;
  std::string project;
  std::string split;
  bool trusted = false;  // Shipped with optgym.
  // If set, the one source is no file: it is what this command prints.
  std::vector<std::string> generator;
  std::shared_ptr<const void> root_lock;  // Keeps `root` there when its dataset is replaced.
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_CATALOG_BENCHMARK_H_
