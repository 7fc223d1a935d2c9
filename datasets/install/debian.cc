#include "datasets/install/debian.h"

#include "absl/strings/str_replace.h"
#include "datasets/install/apt.h"
#include "datasets/install/unpack.h"
#include "datasets/paths.h"
#include "datasets/record.h"
#include "datasets/shipped.h"
#include "nlohmann/json.hpp"

namespace optgym {
namespace {

using nlohmann::json;

constexpr std::string_view kPackages = "packages";

DebianPackage PackageOf(const json& entry) {
  return {entry.at("name"), entry.at("version"), entry.at("kind") == "source"};
}

Status UnpackPackage(const Workshop& workshop, const fs::path& file, bool is_source,
                     const fs::path& target) {
  OPTGYM_ASSIGN(const auto folder, workshop.scratch.NewFolder());
  const fs::path outer = folder->path() / "outer";
  OPTGYM_TRY(Unpack(file, outer, workshop.max_unpacked_bytes));
  if (is_source) return Move(TopFolder(outer), target);
  OPTGYM_ASSIGN(const auto members, FilesUnder(outer));
  for (const std::string& member : members) {
    if (member.starts_with("data.tar")) {
      return Unpack(outer / member, target, workshop.max_unpacked_bytes);
    }
  }
  return Error{Code::kInvalidArgument, "BAD_ARCHIVE",
               file.native() + " has no data.tar, and so is not a Debian package; check --from"};
}

Status AddPackages(const Workshop& workshop, const json& manifest, Origin origin,
                   const fs::path& root) {
  OPTGYM_ASSIGN(const auto downloads, workshop.scratch.NewFolder());
  if (origin.location.empty()) {
    std::vector<DebianPackage> packages;
    for (const json& entry : manifest.at("packages")) packages.push_back(PackageOf(entry));
    OPTGYM_TRY(DownloadWithApt(workshop.sandbox.installation(), manifest.at("suite"), packages,
                               downloads->path()));
    origin.location = downloads->path();
  }
  for (const json& entry : manifest.at("packages")) {
    const DebianPackage package = PackageOf(entry);
    OPTGYM_ASSIGN(const fs::path file, origin.Fetch({entry.at("file"), entry.at("sha256")},
                                                    /*is_main=*/false, downloads->path()));
    OPTGYM_TRY(UnpackPackage(workshop, file, package.is_source, root / kPackages / package.name));
  }
  return {};
}

}  // namespace

Result<std::string> DescribeDebian(const Installation& installation) {
  OPTGYM_ASSIGN(const json manifest, ReadManifest(installation, kDebianDataset));
  return manifest.value("description", "");
}

Status MakeDebian(const Workshop& workshop, Origin origin, Draft& draft) {
  const Installation& installation = workshop.sandbox.installation();
  OPTGYM_ASSIGN(const json manifest, ReadManifest(installation, kDebianDataset));
  OPTGYM_TRY(AddPackages(workshop, manifest, std::move(origin), draft.root()));
  const fs::path drivers = installation.Programs() / kDebianDataset;
  OPTGYM_ASSIGN(const auto files, FilesUnder(drivers));
  for (const std::string& file : files) OPTGYM_TRY(CopyFile(drivers / file, draft.root() / file));
  for (const json& record : manifest.at("programs")) {
    OPTGYM_ASSIGN(Benchmark benchmark, FromRecord(record));
    FillIn(benchmark, "${PACKAGES}", kPackages);
    OPTGYM_TRY(draft.Add(record.at("name"), std::move(benchmark)));
  }
  return {};
}

}  // namespace optgym
