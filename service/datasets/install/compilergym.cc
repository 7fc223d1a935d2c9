#include "service/datasets/install/compilergym.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "absl/synchronization/mutex.h"
#include "service/base/files/paths.h"
#include "service/datasets/install/cbench.h"
#include "service/datasets/install/layouts.h"
#include "service/datasets/install/progress.h"
#include "service/datasets/install/unpack.h"

namespace optgym {
namespace {

// A copy may lack all but the main archive. Empty then, or if there is no such file to fetch.
Result<fs::path> FetchExtra(const Origin& origin, const std::optional<PinnedFile>& file,
                            const fs::path& folder, const std::string& without) {
  if (!file) return fs::path();
  Result<fs::path> path = origin.Fetch(*file, /*is_main=*/false, folder);
  if (path.ok() || origin.location.empty() || path.error().code != Code::kNotFound) return path;
  Note("note: " + file->name() + " is not beside the archive, so " + without);
  return fs::path();
}

Status UnpackPrograms(const InstallContext& install, const Published& published,
                      const fs::path& archive, const fs::path& root) {
  OPTGYM_ASSIGN(const auto folder, install.scratch.NewFolder());
  OPTGYM_TRY(
      Unpack(archive, folder->path(), install.max_unpacked_bytes,
             [&](const std::string& member) { return member.starts_with(published.folder); }));
  if (IsFolder(folder->path() / published.folder)) {
    return MovePath(folder->path() / published.folder, root);
  }
  return Error{Code::kInvalidArgument, "BAD_ARCHIVE",
               archive.filename().native() + " has no folder " + published.folder +
                   ", and so is not the archive of " + published.name + "; check --from"};
}

// The files that are benchmarks, and with a list of `names`, are on it.
Result<std::vector<std::string>> ChooseFiles(const InstallContext& install,
                                             Published::Layout layout, const fs::path& root,
                                             const fs::path& names) {
  std::string text;
  if (!names.empty()) {
    OPTGYM_ASSIGN(text, Decompress(names, install.max_unpacked_bytes));
  }
  std::vector<std::string_view> listed = absl::StrSplit(text, absl::ByAnyChar("\r\n"));
  std::ranges::sort(listed);
  OPTGYM_ASSIGN(std::vector<std::string> files, FilesUnder(root));
  std::erase_if(files, [&](const std::string& file) {
    const std::optional<std::string> name = NameInLayout(layout, file);
    return !name || !IsPrintable(file) ||
           (!names.empty() && !std::ranges::binary_search(listed, std::string_view(*name)));
  });
  return files;
}

}  // namespace

Status MakePublished(const InstallContext& install, const Published& published,
                     const Origin& origin, DatasetBuilder& builder) {
  OPTGYM_ASSIGN(const auto downloads, install.scratch.NewFolder());
  const fs::path& folder = downloads->path();
  OPTGYM_ASSIGN(const fs::path archive, origin.Fetch(published.archive, /*is_main=*/true, folder));
  OPTGYM_ASSIGN(const fs::path names,
                FetchExtra(origin, published.names, folder,
                           "the programs that CompilerGym leaves out are installed too"));
  OPTGYM_ASSIGN(const fs::path inputs, FetchExtra(origin, published.inputs, folder,
                                                  "the programs that need input can't be run"));
  const fs::path root = builder.root();
  OPTGYM_TRY(UnpackPrograms(install, published, archive, root));
  if (!inputs.empty()) OPTGYM_TRY(UnpackCbenchInputs(inputs, root, install.max_unpacked_bytes));

  OPTGYM_ASSIGN(const auto files, ChooseFiles(install, published.layout, root, names));
  absl::Mutex mutex;  // Guards `builder`.
  return ForEachFile("indexing", files.size(), [&](size_t i) -> Status {
    OPTGYM_ASSIGN(auto benchmark, BenchmarkInLayout(install, published.layout, root, files[i]));
    if (!benchmark) return {};
    benchmark->project = published.name.substr(0, published.name.rfind('-'));
    benchmark->split = published.split;
    const absl::MutexLock lock(mutex);
    return builder.Add(*NameInLayout(published.layout, files[i]), *std::move(benchmark));
  });
}

}  // namespace optgym
