#include "service/datasets/catalog/upload.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "nlohmann/json.hpp"
#include "service/base/files/paths.h"
#include "service/base/names.h"
#include "service/datasets/catalog/catalog.h"
#include "service/datasets/catalog/compiler_flags.h"
#include "service/datasets/catalog/link_flags.h"
#include "service/datasets/catalog/record.h"

namespace optgym {
namespace {

// Version 2 adds `link`. An upload without that is written as version 1, so its name stays the
// same.
constexpr int kUploadVersion = 2;
constexpr size_t kDigestLength = 32;
constexpr size_t kLongestFileName = 255;

using Files = std::map<std::string, std::string_view>;  // By name, which is the order of linking.

Error BadFile(const std::string& name, const std::string& why) {
  return {Code::kInvalidArgument, "BAD_FILE", "file " + Quote(name) + " " + why};
}

Result<Files> CheckFiles(const Upload& upload) {
  Files files;
  for (const Upload::File& file : upload.files) {
    const fs::path path = fs::path(file.name).lexically_normal();
    if (!StaysInside(file.name) || !path.has_filename() || path == ".") {
      return BadFile(file.name, "needs a relative name without \"..\", such as \"src/main.c\"");
    }
    if (path.native().size() > kLongestFileName)
      return BadFile(file.name, "has a name over 255 bytes");
    if (!files.emplace(path, file.bytes).second) return BadFile(file.name, "is given twice");
  }
  for (const auto& [name, bytes] : files) {
    const auto inside = files.lower_bound(name + "/");
    if (inside != files.end() && inside->first.starts_with(name + "/")) {
      return BadFile(name, "is also given as a folder");
    }
  }
  return files;
}

Result<Benchmark> Describe(const Upload& upload, const Files& files) {
  std::vector<std::string> given = upload.flags;
  OPTGYM_ASSIGN(const std::vector<std::string> link, TakeLinkFlags(given));
  OPTGYM_ASSIGN(const CompilerFlags flags, ReadCompilerFlags(given));
  Benchmark benchmark{.libraries = flags.libraries, .link = link, .run = upload.run};
  const bool compiled = std::ranges::any_of(
      files, [](const auto& file) { return LanguageOf(file.first).has_value(); });
  for (const auto& [name, bytes] : files) {
    if (compiled ? LanguageOf(name).has_value()
                 : upload.endings.contains("*") || upload.endings.contains(EndingOf(name))) {
      benchmark.sources.push_back({name, flags.compile});
    } else if (benchmark.run) {
      benchmark.run->files.push_back(name);
    }
  }
  if (benchmark.sources.empty()) {
    return Error{Code::kInvalidArgument, "BAD_FILE",
                 "there is nothing to compile; give a file whose name ends in one of " +
                     absl::StrJoin(upload.endings, ", ")};
  }
  return benchmark;
}

std::shared_ptr<const Benchmark> Place(Benchmark benchmark, std::string_view digest,
                                       const fs::path& folder) {
  benchmark.name = absl::StrCat(UploadStore::kName, "/", digest);
  benchmark.digest = digest;
  benchmark.root = folder / "files";
  return std::make_shared<const Benchmark>(std::move(benchmark));
}

bool IsDigest(std::string_view name) {
  return name.size() == kDigestLength && std::ranges::all_of(name, absl::ascii_isxdigit);
}

}  // namespace

Result<StagedUpload> UploadStore::Stage(const Upload& upload) const {
  OPTGYM_ASSIGN(const Files files, CheckFiles(upload));
  OPTGYM_ASSIGN(Benchmark benchmark, Describe(upload, files));
  nlohmann::json record = ToRecord(benchmark);
  record["version"] = benchmark.link.empty() ? 1 : kUploadVersion;
  for (const auto& [name, bytes] : files) record["sha256"][name] = Sha256(bytes);
  const std::string text = record.dump();
  const std::string digest = Sha256(text).substr(0, kDigestLength);

  OPTGYM_ASSIGN(auto stored, Find(digest));
  if (stored) return StagedUpload{stored};
  OPTGYM_ASSIGN(auto folder, scratch_.NewFolder());
  OPTGYM_TRY(WriteFile(folder->path() / "benchmark.json", text, /*sync=*/true));
  for (const auto& [name, bytes] : files) {
    OPTGYM_TRY(WriteFile(folder->path() / "files" / name, bytes, /*sync=*/true));
  }
  benchmark.root_lock = folder;
  return StagedUpload{Place(std::move(benchmark), digest, folder->path()), folder};
}

Status UploadStore::Commit(const StagedUpload& staged) const {
  OPTGYM_TRY(staged.folder->MoveTo(folder_ / staged.benchmark->digest));
  return {};
}

Result<std::shared_ptr<const Benchmark>> UploadStore::Find(std::string_view name) const {
  std::error_code ignored;
  if (!IsDigest(name) || !fs::exists(folder_ / name, ignored)) return {nullptr};
  NoteUse(folder_ / name);
  const absl::MutexLock lock(mutex_);
  if (const auto known = parsed_.find(name); known != parsed_.end()) {
    if (auto benchmark = known->second.lock()) return benchmark;
  }
  OPTGYM_ASSIGN(const nlohmann::json record,
                ReadVersioned(folder_ / name / "benchmark.json", kUploadVersion));
  OPTGYM_ASSIGN(Benchmark benchmark, FromRecord(record));
  auto found = Place(std::move(benchmark), name, folder_ / name);
  std::erase_if(parsed_, [](const auto& entry) { return entry.second.expired(); });
  parsed_.emplace(name, found);
  return found;
}

fs::path UploadStore::PathOf(std::string_view name) const {
  const auto [dataset, digest] = SplitBenchmarkName(name);
  return dataset == kName && IsDigest(digest) ? folder_ / digest : fs::path();
}

std::shared_ptr<const Benchmark> UploadStore::InMemory(std::string_view digest) const {
  const absl::MutexLock lock(mutex_);
  const auto known = parsed_.find(digest);
  return known == parsed_.end() ? nullptr : known->second.lock();
}

std::vector<std::string> UploadStore::List(std::string_view after, size_t count,
                                           std::string_view split) const {
  if (!split.empty()) return {};
  std::set<std::string> names;
  std::error_code ignored;
  for (const fs::path& entry : fs::directory_iterator(folder_, ignored)) {
    if (std::string name = entry.filename(); IsDigest(name) && name > after) names.insert(name);
    if (names.size() > count) names.erase(std::prev(names.end()));
  }
  return {names.begin(), names.end()};
}

Dataset::Summary UploadStore::Summarize() const {
  return {"What AddBenchmark was given.", {{"", std::ssize(List("", SIZE_MAX, ""))}}};
}

}  // namespace optgym
