#include "service/datasets/install/debian.h"

#include "absl/strings/str_replace.h"
#include "nlohmann/json.hpp"
#include "service/base/files/paths.h"
#include "service/datasets/catalog/record.h"
#include "service/datasets/catalog/shipped.h"
#include "service/datasets/install/apt.h"
#include "service/datasets/install/unpack.h"

namespace optgym {
namespace {

using nlohmann::json;

constexpr std::string_view kPackages = "packages";

DebianPackage PackageOf(const json& entry) {
  return {entry.at("name"), entry.value("version", ""), entry.at("kind") == "source"};
}

Status UnpackPackage(const InstallContext& install, const fs::path& file, bool is_source,
                     const fs::path& target) {
  OPTGYM_ASSIGN(const auto folder, install.scratch.NewFolder());
  const fs::path outer = folder->path() / "outer";
  OPTGYM_TRY(Unpack(file, outer, install.max_unpacked_bytes));
  if (is_source) return MovePath(TopFolder(outer), target);
  OPTGYM_ASSIGN(const auto members, FilesUnder(outer));
  for (const std::string& member : members) {
    if (member.starts_with("data.tar")) {
      return Unpack(outer / member, target, install.max_unpacked_bytes);
    }
  }
  return Error{Code::kInvalidArgument, "BAD_ARCHIVE",
               file.native() + " has no data.tar, and so is not a Debian package; check --from"};
}

Status AddPackages(const InstallContext& install, const json& manifest, Origin origin,
                   const fs::path& root) {
  OPTGYM_ASSIGN(const auto downloads, install.scratch.NewFolder());
  if (origin.location.empty()) {
    std::vector<DebianPackage> packages;
    for (const json& entry : manifest.at("packages")) packages.push_back(PackageOf(entry));
    OPTGYM_TRY(DownloadWithApt(install.sandbox.installation(), manifest.at("suite"), packages,
                               downloads->path()));
    origin.location = downloads->path();
  }
  for (const json& entry : manifest.at("packages")) {
    const DebianPackage package = PackageOf(entry);
    OPTGYM_ASSIGN(const fs::path file, origin.Fetch({entry.at("file"), entry.at("sha256")},
                                                    /*is_main=*/false, downloads->path()));
    OPTGYM_TRY(UnpackPackage(install, file, package.is_source, root / kPackages / package.name));
  }
  return {};
}

// The manifest's programs, and one for each of its packages' `modules`.
json RecordsOf(const json& manifest) {
  json records = manifest.at("programs");
  for (const json& package : manifest.at("packages")) {
    const std::string project = package.at("name");
    for (const std::string file : package.value("modules", json::array())) {
      records.push_back({{"name", project + "-" + fs::path(file).stem().native()},
                         {"project", project},
                         {"split", package.at("split")},
                         {"sources", {fs::path(kPackages) / project / file}},
                         {"flags", package.at("flags")}});
    }
  }
  return records;
}

}  // namespace

Result<std::string> DescribeDebian(const Installation& installation, std::string_view name) {
  OPTGYM_ASSIGN(const json manifest, ReadManifest(installation, name));
  return manifest.value("description", "");
}

Status MakeDebian(const InstallContext& install, std::string_view name, Origin origin,
                  DatasetBuilder& builder) {
  const Installation& installation = install.sandbox.installation();
  OPTGYM_ASSIGN(const json manifest, ReadManifest(installation, name));
  OPTGYM_TRY(AddPackages(install, manifest, std::move(origin), builder.root()));
  const fs::path drivers = installation.Programs() / name;
  OPTGYM_ASSIGN(const auto files, FilesUnder(drivers));
  for (const std::string& file : files) OPTGYM_TRY(CopyFile(drivers / file, builder.root() / file));
  for (const json& record : RecordsOf(manifest)) {
    OPTGYM_ASSIGN(Benchmark benchmark, FromRecord(record));
    FillIn(benchmark, "${PACKAGES}", kPackages);
    OPTGYM_TRY(builder.Add(record.at("name"), std::move(benchmark)));
  }
  return {};
}

}  // namespace optgym
