#include "service/datasets/import/importer.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "service/base/files/paths.h"
#include "service/base/names.h"
#include "service/datasets/catalog/compiler_flags.h"
#include "service/datasets/import/gather.h"
#include "service/datasets/import/headers.h"
#include "service/datasets/import/mirror.h"
#include "service/datasets/import/run_files.h"
#include "service/datasets/install/progress.h"

namespace optgym {
namespace {

// A unit on its way into the dataset.
struct Item {
  Unit unit;
  std::string name;
  Recipe recipe;
  bool linked = false;
  std::set<fs::path> files;
  SourceFile source;
  MadeFile compiled;  // Kept only for linking.

  bool ok() const { return unit.failure.empty(); }
};

Result<std::vector<Unit>> GatherAll(const InstallContext& install, const ImportRequest& request,
                                    const fs::path& spare) {
  std::vector<Unit> units;
  std::set<fs::path> seen;
  size_t repeats = 0;
  for (size_t i = 0; i < request.paths.size(); ++i) {
    OPTGYM_ASSIGN(auto found,
                  Gather(request.paths[i], spare / absl::StrCat(i), install.max_unpacked_bytes));
    const bool named_in_data = IsWithin(RealPath(request.paths[i]), request.data_dir);
    for (Unit& unit : found) {
      if (Matches(unit, request.exclude)) continue;
      if (!unit.from_archive && !named_in_data && IsWithin(unit.file, request.data_dir)) continue;
      if (seen.insert(unit.file).second) {
        units.push_back(std::move(unit));
      } else {
        ++repeats;
      }
    }
  }
  if (repeats > 0) {
    Note(absl::StrCat("note: a file is imported with its first command; later ones: ", repeats));
  }
  if (units.empty()) {
    return BadInput("there is nothing to import in " + absl::StrJoin(request.paths, ", ") +
                    "; files must end in .c, .cc, .cpp, .cxx, .ll or .bc, and not be excluded");
  }
  return units;
}

// The user's flags come last, but their folders are searched first.
Recipe WithUsersFlags(const Unit& unit, const std::vector<std::string>& cflags) {
  Unit both = unit;
  both.words.insert(both.words.end(), cflags.begin(), cflags.end());
  Recipe recipe = RecipeOf(both);
  recipe.includes = RecipeOf({.directory = RealPath("."), .words = cflags}).includes;
  std::ranges::copy(RecipeOf(unit).includes, std::back_inserter(recipe.includes));
  return recipe;
}

std::vector<Item> ItemsOf(const InstallContext& install, std::vector<Unit> units,
                          const ImportRequest& request) {
  const std::vector<std::string> names = NameUnits(units, request.link);
  std::vector<Item> items;
  std::map<std::string, int> dropped;
  for (Unit& unit : units) {
    Recipe recipe = WithUsersFlags(unit, request.cflags);
    if (!recipe.target_cause.empty() &&
        !install.toolchain.CompilerFor(install, TargetOf(recipe.flags), /*cxx=*/false).ok()) {
      recipe.foreign = recipe.target_cause;
    }
    if (!IsFile(unit.file)) {
      unit.failure = "there is no file " + unit.file.native();
    } else if (!recipe.language) {
      unit.failure = "it is not C, C++ or LLVM IR";
    } else if (!recipe.foreign.empty()) {
      unit.failure =
          Quote(recipe.foreign) +
          " makes it a program for a target that optgym lacks; there are x86-64, AArch64, "
          "Arm, RISC-V and WebAssembly";
      recipe.dropped.clear();
    } else if (!IsPrintable(unit.label)) {
      unit.failure = "its name must be UTF-8, without control characters";
    }
    for (const std::string& flag : std::set(recipe.dropped.begin(), recipe.dropped.end())) {
      ++dropped[flag];
    }
    const bool linked =
        !request.link.empty() && (request.link_files.empty() || Matches(unit, request.link_files));
    if (linked || request.modules) {
      items.push_back({unit, names[&unit - units.data()], std::move(recipe), linked});
    }
  }
  for (const auto& [flag, count] : dropped) {
    Note(absl::StrCat("note: dropped ", flag, " from ", count, count == 1 ? " file" : " files",
                      ": it is not on the allow-list"));
  }
  return items;
}

// A fault of the file is the item's failure. Any other ends the import.
template <typename T>
Status Keep(Result<T> result, T& target, Item& item) {
  if (result.ok()) {
    target = std::move(*result);
  } else if (result.error().code == Code::kInvalidArgument) {
    item.unit.failure = result.error().message;
  } else {
    return result.error();
  }
  return {};
}

Status CopyIn(const InstallContext& install, const fs::path& root, std::vector<Item>& items) {
  OPTGYM_TRY(ForEachFile("finding headers", items.size(), [&](size_t i) -> Status {
    Item& item = items[i];
    item.files = {item.unit.file};
    if (!item.ok() || item.recipe.language == Language::kIr) return {};
    return Keep(FindHeaders(install, item.unit, item.recipe), item.files, item);
  }));
  Mirror mirror(root, install.sandbox.installation().toolchain);
  for (const Item& item : items) {
    if (item.ok()) mirror.Plan(item.unit, item.files);
  }
  for (Item& item : items) {
    if (!item.ok()) continue;
    OPTGYM_TRY(Keep(mirror.Copy(item.unit, item.recipe, item.files), item.source, item));
  }
  return {};
}

Result<Benchmark> LinkProgram(const InstallContext& install, const ImportRequest& request,
                              const std::vector<Item>& items, const fs::path& root) {
  Benchmark program{
      .libraries = request.libraries, .project = request.project, .split = request.split};
  std::vector<MadeFile> parts;
  for (const Item& item : items) {
    if (!item.ok() || !item.linked) continue;
    program.sources.push_back(item.source);
    parts.push_back(item.compiled);
    for (const std::string& library : item.recipe.libraries) {
      if (std::ranges::count(program.libraries, library) == 0) program.libraries.push_back(library);
    }
  }
  if (parts.empty()) {
    return BadInput("no file is left to link into " + Quote(request.link) + "; check --link-files");
  }
  OPTGYM_ASSIGN(const bool has_main,
                install.toolchain.Link(install, parts, program.libraries,
                                       IsHostTarget(TargetOf(program.sources[0].flags))));
  if (has_main) {
    program.run = request.run.value_or(RunConfig());
    OPTGYM_ASSIGN(program.run->files, CopyRunFiles(program.run->files, root));
  } else if (request.run) {
    return BadInput(Quote(request.link) + " has no `main` to run; check --link-files");
  } else {
    Note("note: " + request.link + " has no `main`, so it can be optimised but not run");
  }
  return program;
}

}  // namespace

Result<size_t> Import(const InstallContext& install, const ImportRequest& request,
                      DatasetBuilder& builder) {
  OPTGYM_ASSIGN(const auto spare, install.scratch.NewFolder());
  OPTGYM_ASSIGN(auto units, GatherAll(install, request, spare->path()));
  std::vector<Item> items = ItemsOf(install, std::move(units), request);
  OPTGYM_TRY(CopyIn(install, builder.root(), items));
  OPTGYM_TRY(ForEachFile("compiling", items.size(), [&](size_t i) -> Status {
    Item& item = items[i];
    if (item.ok())
      OPTGYM_TRY(
          Keep(install.toolchain.Check(install, builder.root(), item.source), item.compiled, item));
    if (!item.linked) item.compiled = {};
    return {};
  }));

  size_t failures = 0;
  for (const Item& item : items) {
    if (!item.ok()) {
      Note("failed: " + item.unit.label + ": " + item.unit.failure);
      ++failures;
    } else if (request.modules) {
      OPTGYM_TRY(builder.Add(
          item.name,
          {.sources = {item.source}, .project = request.project, .split = request.split}));
    }
  }
  if (!request.link.empty()) {
    OPTGYM_ASSIGN(Benchmark program, LinkProgram(install, request, items, builder.root()));
    OPTGYM_TRY(builder.Add(request.link, std::move(program)));
  }
  return failures;
}

}  // namespace optgym
