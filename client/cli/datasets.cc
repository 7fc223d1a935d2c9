#include <algorithm>
#include <clocale>

#include "absl/flags/flag.h"
#include "absl/flags/reflection.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "client/cli/datasets_list.h"
#include "client/cli/subcommand.h"
#include "datasets/compiler_flags.h"
#include "datasets/import/importer.h"
#include "datasets/import/words.h"
#include "datasets/install/compilergym.h"
#include "datasets/install/debian.h"
#include "datasets/install/store.h"
#include "datasets/paths.h"
#include "service/env/names.h"

using Words = std::vector<std::string>;

ABSL_DECLARE_FLAG(bool, sandbox);
ABSL_FLAG(std::string, split, "",
          "list, import, search: train, validation or test. The split to take, or to put the "
          "programs in.");
ABSL_FLAG(uint64_t, limit, 0, "list: the most names to print. 0 is all, or 1,000 of a generator.");
ABSL_FLAG(bool, replace, false, "install, import: replaces a dataset of the same name.");
ABSL_FLAG(uint32_t, max_unpacked_mb, 32'768, "install, import: the most that an archive may hold.");
ABSL_FLAG(std::string, from, "",
          "install: a copy of the archive, or a folder with the dataset's files. A path or URL.");
ABSL_FLAG(Words, sha256, {}, "install: checksums to accept besides the pinned ones.");
ABSL_FLAG(std::string, cflags, "",
          "import, search: more compiler flags for every file, as in a shell.");
ABSL_FLAG(Words, exclude, {}, "import: patterns of files to leave out, such as tests,*_win.c.");
ABSL_FLAG(std::string, project, "", "import: the upstream project. By default the dataset's name.");
ABSL_FLAG(bool, modules, true, "import: makes a benchmark of each file.");
ABSL_FLAG(std::string, link, "", "import: links the files into one program of this name.");
ABSL_FLAG(Words, link_files, {}, "import: patterns of the files to link. By default all.");
ABSL_FLAG(Words, libraries, {}, "import: the linked program's libraries, such as m,z.");
ABSL_FLAG(std::string, args, "", "import, search: the program's arguments, as in a shell.");
ABSL_FLAG(std::string, stdin_file, "", "import, search: a file for the program's standard input.");
ABSL_FLAG(Words, input_files, {}, "import: files and folders that the linked program reads.");

namespace optgym {
namespace {

// What every verb works with.
struct Context {
  const Installation& installation;
  const ScratchSpace& scratch;
  const Catalog& catalog;
  const Store& store;
};

bool IsGiven(const std::string& name) {
  const absl::CommandLineFlag* flag = absl::FindCommandLineFlag(name);
  return flag->CurrentValue() != flag->DefaultValue();
}

std::string Spelt(const std::string& flag) {
  return "--" + absl::StrReplaceAll(flag, {{"_", "-"}});
}

// Has `fill` make the dataset `name`, and puts it in place.
Status Make(const Context& context, const std::string& name, const std::string& description,
            const std::function<Status(const Workshop&, Draft&)>& fill) {
  const Sandbox sandbox(context.installation, absl::GetFlag(FLAGS_sandbox));
  OPTGYM_ASSIGN(const auto folder, context.scratch.NewFolder());
  Draft draft(folder);
  const Status filled =
      fill({sandbox, context.scratch, int64_t{absl::GetFlag(FLAGS_max_unpacked_mb)} << 20}, draft);
  if (!filled.ok()) {
    Error error = filled.error();
    absl::StrReplaceAll({{"start the daemon with --sandbox", "give --sandbox"}}, &error.message);
    return error;
  }
  OPTGYM_TRY(context.store.Publish(name, draft, description, absl::GetFlag(FLAGS_replace)));
  OPTGYM_ASSIGN(const auto made, context.catalog.FindDataset(name));
  const int64_t count = made->Summarize().Total();
  absl::PrintF("%s has %d benchmark%s, such as %s/%s\n", name, count, count == 1 ? "" : "s", name,
               made->List("", 1, "").at(0));
  return {};
}

Status List(const Context& context, const Words& names) {
  const std::string split = absl::GetFlag(FLAGS_split);
  if (names.empty() && !IsGiven("split") && !IsGiven("limit")) {
    return PrintDatasets(context.catalog, context.installation);
  }
  for (const std::string& name : names.empty() ? Words{""} : names) {
    OPTGYM_TRY(PrintBenchmarks(context.catalog, name, split, absl::GetFlag(FLAGS_limit)));
  }
  return {};
}

Status InstallOne(const Context& context, const std::string& name) {
  OPTGYM_ASSIGN(const auto reserved, context.store.Reserve(name));
  if (!absl::GetFlag(FLAGS_replace) && !context.catalog.shelf().VersionOf(name).empty()) {
    OPTGYM_TRY(context.catalog.FindDataset(name));
    absl::PrintF("%s is installed already; --replace installs it again\n", name);
    return {};
  }
  const Origin origin{absl::GetFlag(FLAGS_from), absl::GetFlag(FLAGS_sha256)};
  if (name == kDebianDataset) {
    OPTGYM_ASSIGN(const std::string description, DescribeDebian(context.installation));
    return Make(context, name, description, [&](const Workshop& workshop, Draft& draft) {
      return MakeDebian(workshop, origin, draft);
    });
  }
  const Published& published = *std::ranges::find(PublishedDatasets(), name, &Published::name);
  return Make(context, name, published.description, [&](const Workshop& workshop, Draft& draft) {
    return MakePublished(workshop, published, origin, draft);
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

Result<ImportRequest> RequestFromFlags(const std::string& name, Words paths) {
  ImportRequest request{.paths = std::move(paths),
                        .data_dir = RealPath(absl::GetFlag(FLAGS_data_dir)),
                        .exclude = absl::GetFlag(FLAGS_exclude),
                        .project = IsGiven("project") ? absl::GetFlag(FLAGS_project) : name,
                        .split = absl::GetFlag(FLAGS_split),
                        .modules = absl::GetFlag(FLAGS_modules),
                        .link = absl::GetFlag(FLAGS_link),
                        .link_files = absl::GetFlag(FLAGS_link_files),
                        .libraries = absl::GetFlag(FLAGS_libraries)};
  OPTGYM_TRY(CheckSplit(request.split));
  for (const char* flag :
       {"modules", "link_files", "libraries", "args", "stdin_file", "input_files"}) {
    if (request.link.empty() && IsGiven(flag)) return BadFlag(Spelt(flag) + " needs --link=NAME");
  }
  for (const std::string& each : request.libraries) OPTGYM_TRY(ReadCompilerFlags({"-l", each}));
  OPTGYM_ASSIGN(request.cflags, SplitWords(absl::GetFlag(FLAGS_cflags)));
  OPTGYM_ASSIGN(request.cflags, ExpandResponseFiles(request.cflags, "."));
  if (IsGiven("args") || IsGiven("stdin_file") || IsGiven("input_files")) {
    request.run = {.files = absl::GetFlag(FLAGS_input_files)};
    OPTGYM_ASSIGN(request.run->args, SplitWords(absl::GetFlag(FLAGS_args)));
    for (const std::string& input : request.run->files) {
      if (!IsFile(input) && !IsFolder(input)) return BadFlag("there is no input file " + input);
    }
  }
  if (IsGiven("stdin_file")) {
    OPTGYM_ASSIGN(request.run->input, ReadFile(absl::GetFlag(FLAGS_stdin_file)));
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
                RequestFromFlags(name, {arguments.begin() + 1, arguments.end()}));
  OPTGYM_ASSIGN(const auto reserved, context.store.Reserve(name));
  size_t failures = 0;
  OPTGYM_TRY(
      Make(context, name, "Imported.", [&](const Workshop& workshop, Draft& draft) -> Status {
        OPTGYM_ASSIGN(failures, Import(workshop, request, draft));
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

struct Verb {
  std::string name;
  std::string arguments;
  size_t least_arguments;
  Status (*run)(const Context&, const Words&);
};

// The help of each flag in this file starts with the verbs that take it.
Status CheckFlags(const Verb& verb) {
  for (const auto& [name, flag] : absl::GetAllFlags()) {
    if (!flag->Filename().ends_with(__FILE__) || !IsGiven(std::string(name))) continue;
    const std::string help = flag->Help();
    if (help.find(verb.name) > help.find(':')) {
      return BadFlag(Spelt(std::string(name)) + " is not a flag of `datasets " + verb.name +
                     "`; see --help");
    }
  }
  return {};
}

Status Datasets(const Words& words) {
  const std::vector<Verb> verbs = {{"list", "[DATASET...]", 0, List},
                                   {"install", "DATASET...", 1, Install},
                                   {"import", "DATASET PATH...", 2, ImportOwn},
                                   {"remove", "DATASET...", 1, Remove}};
  if (words.empty()) return BadFlag("say list, install, import or remove; see --help");
  const auto verb = std::ranges::find(verbs, words[0], &Verb::name);
  if (verb == verbs.end()) return BadFlag(UnknownName("command", words[0], NamesOf(verbs), ""));
  if (words.size() <= verb->least_arguments) {
    return BadFlag("usage: optgym datasets " + verb->name + " [FLAGS] " + verb->arguments);
  }
  OPTGYM_TRY(CheckFlags(*verb));
  std::setlocale(LC_CTYPE, "C.UTF-8");  // libarchive gives members' names in the locale's encoding.

  const Installation installation = Installation::OfThisProgram();
  const fs::path data_dir = RealPath(absl::GetFlag(FLAGS_data_dir));
  OPTGYM_ASSIGN(const auto scratch, ScratchSpace::In(data_dir / "tmp"));
  OPTGYM_ASSIGN(const auto catalog, Catalog::Open(installation, data_dir, *scratch));
  const Store store(catalog->shelf(), *scratch);
  OPTGYM_TRY(
      verb->run({installation, *scratch, *catalog, store}, {words.begin() + 1, words.end()}));
  return store.Sweep();
}

}  // namespace

Subcommand DatasetsCommand() {
  return {"datasets",
          "list [DATASET...] | install DATASET... | import DATASET PATH... | remove DATASET...",
          "Lists, installs, imports and removes sets of programs.",
          __FILE__,
          {"data_dir", "sandbox"},
          Datasets};
}

}  // namespace optgym
