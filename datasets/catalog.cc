#include "datasets/catalog.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "datasets/shipped.h"
#include "service/env/names.h"

namespace optgym {
namespace {

constexpr int32_t kDefaultPage = 1000;
constexpr int32_t kLargestPage = 100'000;

std::pair<std::string_view, std::string_view> SplitName(std::string_view name) {
  return absl::StrSplit(absl::StripPrefix(name, "benchmark://"), absl::MaxSplits('/', 1));
}

Error BadListing(const std::string& message) {
  return {Code::kInvalidArgument, "BAD_REQUEST", message};
}

}  // namespace

Result<std::unique_ptr<Catalog>> Catalog::Open(const Installation& installation,
                                               const fs::path& data_dir,
                                               const ScratchSpace& scratch) {
  auto catalog = std::make_unique<Catalog>();
  catalog->uploads_ = std::make_shared<UploadStore>(data_dir / "benchmarks", scratch);
  catalog->datasets_.emplace(UploadStore::kName, catalog->uploads_);
  for (const std::string name : {"builtin-v1", "libs-v1"}) {
    OPTGYM_ASSIGN(catalog->datasets_[name], OpenShipped(installation, name));
  }
  return catalog;
}

Result<std::shared_ptr<const Dataset>> Catalog::FindDataset(std::string_view name) const {
  if (const auto found = datasets_.find(name); found != datasets_.end()) return found->second;
  std::vector<std::string> known;
  known.reserve(datasets_.size());
  for (const auto& [each, dataset] : datasets_) known.push_back(each);
  return Error{Code::kNotFound, "UNKNOWN_DATASET",
               UnknownName("dataset", name, known, "`optgym datasets list` shows them")};
}

Result<std::shared_ptr<const Benchmark>> Catalog::Find(std::string_view name) const {
  const auto [dataset_name, program] = SplitName(name);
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
                                    std::string_view token, int32_t size) const {
  const std::vector<std::string> splits = {"train", "validation", "test"};
  if (!split.empty() && std::ranges::count(splits, split) == 0) {
    return BadListing(UnknownName("split", split, splits, ""));
  }
  if (size < 0) return BadListing("pageSize is negative");
  const size_t count = size == 0 ? kDefaultPage : std::min(size, kLargestPage);
  dataset = absl::StripSuffix(absl::StripPrefix(dataset, "benchmark://"), "/");
  if (!dataset.empty()) OPTGYM_TRY(FindDataset(dataset));
  const auto [last_dataset, last_name] = SplitName(token);
  if (!token.empty() && (last_name.empty() || (!dataset.empty() && last_dataset != dataset))) {
    return BadListing("pageToken " + Quote(token) + " is not from a page of this listing");
  }

  Page page;
  for (const auto& [name, each] : datasets_) {
    if ((!dataset.empty() && name != dataset) || name < last_dataset) continue;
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
