#ifndef OPTGYM_SERVICE_ENV_PROGRAM_H_
#define OPTGYM_SERVICE_ENV_PROGRAM_H_

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace optgym {

// A benchmark, as a backend gets it.
struct Program {
  struct File {
    std::string name;  // Relative to the benchmark's folder. Its ending is one of EnvSpec::endings.
    std::string path;  // Where the worker can read it.
    std::vector<std::string> flags;  // For its compiler.
    bool generated = false;          // A generator made it, so it is not in the benchmark's folder.
    bool prepared = false;  // `path` is not the file itself, but what Environment::prepare made.
  };

  bool all_prepared() const { return std::ranges::all_of(files, &File::prepared); }

  std::vector<File> files;             // None for a name from one of EnvSpec::generators.
  std::string name;                    // As in "builtin-v1/qsort".
  std::vector<std::string> libraries;  // Names, as for -l.
  bool runs = false;                   // It is a whole program, with a way to run it.
  bool for_build = false;              // It is one file of a user's build, under `optgym cc`.
  // Its own arguments for the linker, with paths that start in the benchmark's folder. With
  // -nostdlib among them, they are all of the link's, and kProgramObject may say where its object
  // goes.
  std::vector<std::string> link;
  // Its actions are known in advance, and only the code at the end is wanted. So the hashes of its
  // states need not say whether an action has changed anything.
  bool unwatched = false;
};

inline constexpr const char* kProgramObject = "program.o";

// The kinds of file that datasets and uploads know. A backend may take others.
enum class Language : uint8_t { kIr, kC, kCxx };

// As in ".c", in lower case. Empty if `file` has none.
std::string EndingOf(std::string_view file);

// By the ending, in any letter case, except that .C is C++.
std::optional<Language> LanguageOf(std::string_view file);

// The triple that a file's flags are for: that of --target=, or else one that suits -march=. Empty
// if they are for this machine, or for any.
std::string TargetOf(const std::vector<std::string>& flags);

// Whether programs for `target`, a triple or "", run on this machine.
bool IsHostTarget(std::string_view target);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_ENV_PROGRAM_H_
