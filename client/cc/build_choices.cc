#include "client/cc/build_choices.h"

#include <array>

#include "absl/strings/str_split.h"
#include "service/base/files/paths.h"

namespace optgym {
namespace {

// Unlike GNU ld, lld would drop the sections that only __start_NAME leads to, and refuse a version
// script that names a symbol which is not there.
constexpr auto kBuildChoices = std::to_array<BuildChoice>({
    {"Oz", "-Oz", "-Oz"},
    {"Os", "-Os", "-Os"},
    {"O2", "-O2", "-O2"},
    {"O3", "-O3", "-O3"},
    {"gc-sections", "-ffunction-sections -fdata-sections", "-Wl,--gc-sections,-z,nostart-stop-gc"},
    {"lld", "", "-fuse-ld=lld -Wl,--undefined-version,-z,nostart-stop-gc"},
    {"icf", "", "-Wl,--icf=safe"},
    {"merge-strings", "", "-Wl,-O2"},
    {"lto", "-flto=full", "-flto=full"},
    {"no-lto", "-fno-lto", ""},
    // On x86-64, a function with a frame pointer needs no unwind rule for each push and pop.
    {"frame-pointers", "-fno-omit-frame-pointer -momit-leaf-frame-pointer", ""},
    {"all-frame-pointers", "-fno-omit-frame-pointer -mno-omit-leaf-frame-pointer", ""},
    {"outliner", "-mllvm -enable-machine-outliner=always",
     "-Xlinker -mllvm -Xlinker -enable-machine-outliner=always"},
    {"no-outliner", "-mllvm -enable-machine-outliner=never",
     "-Xlinker -mllvm -Xlinker -enable-machine-outliner=never"},
    {"profile", "-Wno-backend-plugin", ""},
    // What a file's own optimiser has done, no choice at the link can undo.
    {"plain-loops",
     "-mllvm -scev-cheap-expansion-budget=0 -mllvm -indvars-widen-indvars=false "
     "-mllvm -enable-load-in-loop-pre=false",
     "", /*is_stock=*/false},
    {"late-inlining", "-mllvm -inline-threshold=-15", "", /*is_stock=*/false},
    {"no-threading", "-mllvm -jump-threading-threshold=0", "", /*is_stock=*/false},
});

void AddFlags(std::string_view text, std::vector<std::string>& flags) {
  for (const std::string_view flag : absl::StrSplit(text, ' ', absl::SkipEmpty()))
    flags.emplace_back(flag);
}

}  // namespace

std::span<const BuildChoice> BuildChoiceTable() { return kBuildChoices; }

std::vector<std::string> EndsOf(const fs::path& source) {
  const std::string whole = RealPath(source);
  std::vector<std::string> ends;
  for (size_t slash = 0; slash != std::string::npos; slash = whole.find('/', slash + 1)) {
    const fs::path end = whole.substr(slash + 1);
    ends.insert(ends.end(), {end, fs::path(end).replace_extension()});
  }
  return ends;
}

bool BuildChoices::Reaches(const std::string& name, const fs::path& source) const {
  if (!Has(name) || source.empty() || spared.empty()) return Has(name);
  for (const std::string& end : EndsOf(source)) {
    if (const auto found = spared.find(end); found != spared.end())
      return !found->second.contains(name);
  }
  return true;
}

std::vector<std::string> BuildChoices::CompileFlags(const fs::path& source,
                                                    const fs::path& folder) const {
  std::vector<std::string> flags;
  for (const BuildChoice& choice : kBuildChoices) {
    if (!Reaches(std::string(choice.name), source)) continue;
    if (choice.name.ends_with("outliner") && Reaches("lto", source)) continue;
    AddFlags(choice.compile, flags);
    if (choice.name == "profile") flags.push_back("-fprofile-use=" + (folder / profile).native());
  }
  return flags;
}

std::vector<std::string> BuildChoices::LinkFlags() const {
  std::vector<std::string> flags;
  for (const BuildChoice& choice : kBuildChoices) {
    // Only lld has LLVM in it.
    if (choice.name.ends_with("outliner") && !Has("lto")) continue;
    if (Has(std::string(choice.name))) AddFlags(choice.link, flags);
  }
  return flags;
}

}  // namespace optgym
