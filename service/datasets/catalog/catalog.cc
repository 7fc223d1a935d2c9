#include "service/datasets/catalog/catalog.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "service/base/names.h"
#include "service/datasets/catalog/generators.h"
#include "service/datasets/catalog/published.h"
#include "service/datasets/catalog/shipped.h"

namespace optgym {
namespace {

constexpr int32_t kDefaultPage = 1000;
constexpr int32_t kLargestPage = 100'000;

std::string_view WithoutScheme(std::string_view name) {
  return absl::StripPrefix(absl::StripPrefix(name, "benchmark://"), "generator://");
}

Error BadListing(const std::string& message) {
  return {Code::kInvalidArgument, "BAD_REQUEST", message};
}

}  // namespace

std::pair<std::string_view, std::string_view> SplitBenchmarkName(std::string_view name) {
  return absl::StrSplit(WithoutScheme(name), absl::MaxSplits('/', 1));
}

Status CheckSplit(std::string_view split) {
  if (split.empty() || std::ranges::count(kSplits, split) > 0) return {};
  return BadListing(UnknownName("split", split, {kSplits.begin(), kSplits.end()}, ""));
}

Result<std::unique_ptr<Catalog>> Catalog::Open(const Installation& installation,
                                               const fs::path& data_dir,
                                               const ScratchSpace& scratch) {
  auto catalog = std::make_unique<Catalog>(data_dir);
  catalog->built_in_ = Generators(installation);
  catalog->uploads_ = std::make_shared<UploadStore>(data_dir / "benchmarks", scratch);
  catalog->built_in_.emplace(UploadStore::kName, catalog->uploads_);
  for (const std::string name : {"builtin-v1", "libs-v1"}) {
    OPTGYM_ASSIGN(catalog->built_in_[name], OpenShipped(installation, name));
  }
  return catalog;
}

std::vector<std::string> Catalog::Names() const {
  std::vector<std::string> names = installed_.Names();
  std::erase_if(names, [&](const std::string& name) { return IsBuiltIn(name); });
  for (const auto& [name, dataset] : built_in_) names.push_back(name);
  std::ranges::sort(names);
  return names;
}

Result<std::shared_ptr<const Dataset>> Catalog::FindDataset(std::string_view name) const {
  if (const auto found = built_in_.find(name); found != built_in_.end()) return found->second;
  OPTGYM_ASSIGN(auto installed, installed_.Find(name));
  if (installed) return installed;
  std::vector<std::string> known = InstallableNames();
  if (std::ranges::count(known, name) > 0) {
    return Error{Code::kNotFound, "UNKNOWN_DATASET",
                 absl::StrCat("dataset ", name, " is not installed; run `optgym datasets install ",
                              name, "` with the daemon's --data-dir")};
  }
  std::ranges::copy(Names(), std::back_inserter(known));
  return Error{Code::kNotFound, "UNKNOWN_DATASET",
               UnknownName("dataset", name, known, "`optgym datasets list` shows them")};
}

Result<std::shared_ptr<const Benchmark>> Catalog::Find(std::string_view name) const {
  const auto [dataset_name, program] = SplitBenchmarkName(name);
  if (program.empty()) {
    return Error{Code::kNotFound, "UNKNOWN_BENCHMARK",
                 "unknown benchmark " + Quote(name) + "; names are like \"builtin-v1/qsort\""};
  }
  OPTGYM_ASSIGN(const auto dataset, FindDataset(dataset_name));
  OPTGYM_ASSIGN(auto benchmark, dataset->Find(program));
  if (benchmark) return benchmark;
  return Error{
      Code::kNotFound, "UNKNOWN_BENCHMARK",
      absl::StrCat(dataset_name, ": ",
                   dataset == uploads_
                       ? UnknownName("benchmark", program, {}, "add it with AddBenchmark")
                       : UnknownName("benchmark", program, dataset->List("", kDefaultPage, ""),
                                     "ListBenchmarks lists them"))};
}

// A token is the last name of the page before.
Result<Catalog::Page> Catalog::List(std::string_view dataset, std::string_view split,
                                    std::string_view token, int32_t size, bool with_uploads) const {
  OPTGYM_TRY(CheckSplit(split));
  if (size < 0) return BadListing("pageSize is negative");
  const size_t count = size == 0 ? kDefaultPage : std::min(size, kLargestPage);
  dataset = absl::StripSuffix(WithoutScheme(dataset), "/");
  const auto [last_dataset, last_name] = SplitBenchmarkName(token);
  if (!token.empty() && (last_name.empty() || (!dataset.empty() && last_dataset != dataset))) {
    return BadListing("pageToken " + Quote(token) + " is not from a page of this listing");
  }

  Page page;
  for (const std::string& name : dataset.empty() ? Names() : std::vector{std::string(dataset)}) {
    if (name < last_dataset) continue;
    if (name == UploadStore::kName && !with_uploads) {
      if (dataset.empty()) continue;
      return Error{
          Code::kPermissionDenied, "PRIVATE",
          "uploads are not listed, since other callers' are among them; AddBenchmark gives "
          "a program's name again"};
    }
    const auto found = FindDataset(name);
    if (!found.ok() && dataset.empty() && found.error().code == Code::kNotFound) continue;
    OPTGYM_ASSIGN(const auto each, found);
    if (dataset.empty() && each->endless()) continue;
    const size_t wanted =
        count + 1 - page.names.size();  // One more shows that there is a next page.
    for (const std::string& program :
         each->List(name == last_dataset ? last_name : "", wanted, split)) {
      page.names.push_back(absl::StrCat(name, "/", program));
    }
    if (page.names.size() > count) {
      page.names.pop_back();
      page.next_token = page.names.back();
      break;
    }
  }
  return page;
}

}  // namespace optgym
