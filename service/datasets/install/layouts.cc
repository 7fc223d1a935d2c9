#include "service/datasets/install/layouts.h"

#include <unistd.h>

#include <map>

#include "absl/strings/str_replace.h"
#include "service/base/files/paths.h"
#include "service/datasets/install/cbench.h"
#include "service/datasets/install/progress.h"

namespace optgym {
namespace {

using enum Published::Layout;
using Made = Result<std::optional<Benchmark>>;

// CompilerGym compiled these with clang 10, whose warnings have since become errors.
constexpr const char* kLenient = "-Wno-everything";

// The solutions were published without their includes and macros.
constexpr std::string_view kPojPrelude =
    "#include <bits/stdc++.h>\nusing namespace std;\n"
    "#define LEN 128\n#define MAX 1024\n#define MAX_LENGTH 1024\n#line 1";

std::string WithEnding(const std::string& file, const char* ending) {
  return fs::path(file).replace_extension(ending);
}

// Each program is a folder, in which one file includes the rest.
std::optional<std::string> ChstoneName(const fs::path& file) {
  static const std::map<std::string, std::string> main_files = {
      {"blowfish", "bf"}, {"jpeg", "main"}, {"motion", "mpeg2"}, {"sha", "sha_driver"}};
  const std::string name = file.parent_path();
  const auto other = main_files.find(name);
  const std::string wanted = (other == main_files.end() ? name : other->second) + ".c";
  return file.filename() == wanted ? std::optional(name) : std::nullopt;
}

Made FromPojSolution(const fs::path& root, const std::string& file) {
  OPTGYM_ASSIGN(const std::string text, ReadFile(root / file));
  const std::string mended =
      absl::StrReplaceAll("\n" + text, {{"void main", "int main"}, {"\nmain", "\nint main"}});
  const std::string source = WithEnding(file, ".cc");
  OPTGYM_TRY(WriteFile(root / source, std::string(kPojPrelude) + mended));
  unlink((root / file).c_str());
  return {Benchmark{.sources = {{source, {"-std=c++11", kLenient}}}}};
}

Made FromKernel(const InstallContext& install, const fs::path& root, const std::string& file) {
  const Result<std::string> made = install.toolchain.CompileKernel(install, root, file);
  if (made.ok()) return {Benchmark{.sources = {{*made}}}};
  if (made.error().reason != "BAD_PROGRAM") return made.error();
  Note("failed: " + file + ": " + made.error().message);
  return {std::nullopt};
}

}  // namespace

std::optional<std::string> NameInLayout(Published::Layout layout, const std::string& file) {
  if (layout == kChstone) return ChstoneName(file);
  static const std::map<Published::Layout, std::string_view> endings = {
      {kBitcode, ".bc"}, {kCbench, ".bc"}, {kC, ".c"}, {kPoj104, ".txt"}, {kOpenCl, ".cl"}};
  const std::string_view ending = endings.at(layout);
  // Archives made on macOS have a "._" file of attributes beside each real one.
  if (!file.ends_with(ending) || fs::path(file).filename().native().starts_with('.')) return {};
  return file.substr(0, file.size() - ending.size());
}

Made BenchmarkInLayout(const InstallContext& install, Published::Layout layout,
                       const fs::path& root, const std::string& file) {
  switch (layout) {
    case kBitcode:
      return {Benchmark{.sources = {{file}}}};
    case kCbench: {
      OPTGYM_ASSIGN(auto run, CbenchRun(WithEnding(file, ""), root));
      return {Benchmark{.sources = {{file}}, .libraries = {"m"}, .run = std::move(run)}};
    }
    case kC:
      return {Benchmark{.sources = {{file, {kLenient}}}}};
    case kChstone:  // Each has its input built in, and prints whether its result is right.
      return {Benchmark{.sources = {{file, {kLenient}}}, .run = RunConfig()}};
    case kPoj104:
      return FromPojSolution(root, file);
    case kOpenCl:
      return FromKernel(install, root, file);
  }
}

}  // namespace optgym
