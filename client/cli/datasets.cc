#include <algorithm>
#include <clocale>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "client/cli/commands.h"
#include "client/cli/datasets_list.h"
#include "service/backends/llvm/import/clang_toolchain.h"
#include "service/base/files/paths.h"
#include "service/base/names.h"
#include "service/datasets/catalog/compiler_flags.h"
#include "service/datasets/import/importer.h"
#include "service/datasets/import/words.h"
#include "service/datasets/install/compilergym.h"
#include "service/datasets/install/debian.h"
#include "service/datasets/install/store.h"

namespace optgym {
namespace {

// What every verb works with.
struct Context {
  const DatasetsFlags& flags;
  const Installation& installation;
  const ScratchSpace& scratch;
  const Catalog& catalog;
  const DatasetStore& store;
};

// Has `fill` make the dataset `name`, and puts it in place.
Status Make(const Context& context, const std::string& name, const std::string& description,
            const std::function<Status(const InstallContext&, DatasetBuilder&)>& fill) {
  const Sandbox sandbox(context.installation, context.flags.sandbox);
  OPTGYM_ASSIGN(const auto folder, context.scratch.NewFolder());
  DatasetBuilder builder(folder);
  const Status filled = fill(
      {sandbox, context.scratch, ClangToolchain(), int64_t{context.flags.max_unpacked_mb} << 20},
      builder);
  if (!filled.ok()) {
    Error error = filled.error();
    absl::StrReplaceAll({{"start the daemon with --sandbox", "give --sandbox"}}, &error.message);
    return error;
  }
  OPTGYM_TRY(context.store.Publish(name, builder, description, context.flags.replace));
  OPTGYM_ASSIGN(const auto made, context.catalog.FindDataset(name));
  const int64_t count = made->Summarize().Total();
  absl::PrintF("%s has %d benchmark%s, such as %s/%s\n", name, count, count == 1 ? "" : "s", name,
               made->List("", 1, "").at(0));
  return {};
}

Status List(const Context& context, const Words& names) {
  const std::string& split = context.flags.inputs.split;
  if (names.empty() && split.empty() && context.flags.limit == 0) {
    return PrintDatasets(context.catalog, context.installation);
  }
  for (const std::string& name : names.empty() ? Words{""} : names) {
    OPTGYM_TRY(PrintBenchmarks(context.catalog, name, split, context.flags.limit));
  }
  return {};
}

Status InstallOne(const Context& context, const std::string& name) {
  OPTGYM_ASSIGN(const auto reserved, context.store.Reserve(name));
  if (!context.flags.replace && !context.catalog.installed().VersionOf(name).empty()) {
    OPTGYM_TRY(context.catalog.FindDataset(name));
    absl::PrintF("%s is installed already; --replace installs it again\n", name);
    return {};
  }
  const Origin origin{context.flags.from, context.flags.sha256};
  if (std::ranges::count(kDebianDatasets, name) > 0) {
    OPTGYM_ASSIGN(const std::string description, DescribeDebian(context.installation, name));
    return Make(context, name, description,
                [&](const InstallContext& install, DatasetBuilder& builder) {
                  return MakeDebian(install, name, origin, builder);
                });
  }
  const Published& published = *std::ranges::find(PublishedDatasets(), name, &Published::name);
  return Make(context, name, published.description,
              [&](const InstallContext& install, DatasetBuilder& builder) {
                return MakePublished(install, published, origin, builder);
              });
}

Status Install(const Context& context, const Words& names) {
  const Words known = InstallableNames();
  for (const std::string& name : names) {
    if (context.catalog.IsBuiltIn(name)) return BadFlag(name + " is built in; use it as it is");
    if (std::ranges::count(known, name) == 0) {
      return BadFlag(UnknownName("dataset", name, known, "`optgym datasets list` shows them"));
    }
  }
  for (const std::string& name : names) OPTGYM_TRY(InstallOne(context, name));
  return {};
}

Result<ImportRequest> RequestFromFlags(const DatasetsFlags& flags, const std::string& name,
                                       Words paths) {
  ImportRequest request{.paths = std::move(paths),
                        .data_dir = RealPath(flags.data_dir),
                        .exclude = flags.exclude,
                        .project = flags.project.empty() ? name : flags.project,
                        .split = flags.inputs.split,
                        .modules = flags.modules,
                        .link = flags.link,
                        .link_files = flags.link_files,
                        .libraries = flags.libraries};
  OPTGYM_TRY(CheckSplit(request.split));
  for (const std::string& each : request.libraries) OPTGYM_TRY(ReadCompilerFlags({"-l", each}));
  OPTGYM_ASSIGN(request.cflags, SplitWords(flags.inputs.cflags));
  OPTGYM_ASSIGN(request.cflags, ExpandResponseFiles(request.cflags, "."));
  if (flags.inputs.args || flags.inputs.stdin_file || !flags.input_files.empty()) {
    request.run = {.files = flags.input_files};
    OPTGYM_ASSIGN(request.run->args, SplitWords(flags.inputs.args.value_or("")));
    for (const std::string& input : request.run->files) {
      if (!IsFile(input) && !IsFolder(input)) return BadFlag("there is no input file " + input);
    }
  }
  if (flags.inputs.stdin_file) {
    OPTGYM_ASSIGN(request.run->input, ReadFile(*flags.inputs.stdin_file));
  }
  return request;
}

Status ImportOwn(const Context& context, const Words& arguments) {
  const std::string& name = arguments[0];
  if (!IsDatasetName(name)) {
    return BadFlag(Quote(name) + " can't name a dataset; use letters, digits, -, _ and .");
  }
  if (context.catalog.IsBuiltIn(name) || std::ranges::count(InstallableNames(), name) > 0) {
    return BadFlag(Quote(name) + " is one of optgym's own datasets; choose another name");
  }
  OPTGYM_ASSIGN(const ImportRequest request,
                RequestFromFlags(context.flags, name, {arguments.begin() + 1, arguments.end()}));
  OPTGYM_ASSIGN(const auto reserved, context.store.Reserve(name));
  size_t failures = 0;
  OPTGYM_TRY(Make(context, name, "Imported.",
                  [&](const InstallContext& install, DatasetBuilder& builder) -> Status {
                    OPTGYM_ASSIGN(failures, Import(install, request, builder));
                    return {};
                  }));
  if (failures > 0) absl::PrintF("%d file%s failed\n", failures, failures == 1 ? "" : "s");
  return {};
}

Status Remove(const Context& context, const Words& names) {
  for (const std::string& name : names) {
    if (context.catalog.IsBuiltIn(name)) return BadFlag(name + " is built in, and stays");
    OPTGYM_TRY(context.store.Remove(name));
    absl::PrintF("removed %s\n", name);
  }
  return {};
}

Status RunVerb(const Context& context, const Words& names) {
  if (context.flags.verb == DatasetsFlags::Verb::kImport && names.size() < 2) {
    return BadFlag("give the new dataset's name, and then what to import; see --help");
  }
  if (context.flags.verb != DatasetsFlags::Verb::kList && names.empty())
    return BadFlag("name a dataset; see --help");
  switch (context.flags.verb) {
    case DatasetsFlags::Verb::kList:
      return List(context, names);
    case DatasetsFlags::Verb::kInstall:
      return Install(context, names);
    case DatasetsFlags::Verb::kImport:
      return ImportOwn(context, names);
    case DatasetsFlags::Verb::kRemove:
      return Remove(context, names);
  }
}

}  // namespace

Status DatasetsCommand(const DatasetsFlags& flags, const Words& names) {
  std::setlocale(LC_CTYPE, "C.UTF-8");  // libarchive gives members' names in the locale's encoding.

  const Installation installation = Installation::OfThisProgram();
  const fs::path data_dir = RealPath(flags.data_dir);
  OPTGYM_ASSIGN(const auto scratch, ScratchSpace::In(data_dir / "tmp"));
  OPTGYM_ASSIGN(const auto catalog, Catalog::Open(installation, data_dir, *scratch));
  const DatasetStore store(catalog->installed(), *scratch);
  OPTGYM_TRY(RunVerb({flags, installation, *scratch, *catalog, store}, names));
  return store.Sweep();
}

}  // namespace optgym
