#include "service/datasets/catalog/shipped.h"

#include <map>
#include <set>

#include "absl/strings/str_replace.h"
#include "nlohmann/json.hpp"
#include "service/datasets/catalog/record.h"

namespace optgym {
namespace {

constexpr int kManifestVersion = 1;

// A dataset that comes with optgym, all held in memory. It never changes once it is filled, so any
// thread may use it.
class Shipped final : public Dataset {
 public:
  explicit Shipped(std::string description) : summary_{std::move(description)} {}

  void Add(const std::string& name, Benchmark benchmark) {
    ++summary_.counts[benchmark.split];
    benchmarks_[name] = std::make_shared<const Benchmark>(std::move(benchmark));
  }

  Result<std::shared_ptr<const Benchmark>> Find(std::string_view name) const override {
    const auto found = benchmarks_.find(name);
    return found == benchmarks_.end() ? nullptr : found->second;
  }

  std::vector<std::string> List(std::string_view after, size_t count,
                                std::string_view split) const override {
    std::vector<std::string> names;
    for (auto each = benchmarks_.upper_bound(after);
         each != benchmarks_.end() && names.size() < count; ++each) {
      if (split.empty() || each->second->split == split) names.push_back(each->first);
    }
    return names;
  }

  Summary Summarize() const override { return summary_; }

 private:
  Summary summary_;
  std::map<std::string, std::shared_ptr<const Benchmark>, std::less<>> benchmarks_;
};

Result<std::string> DigestOfFolder(const fs::path& folder) {
  std::error_code ignored;
  std::string contents;
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(folder, ignored), {})) {
    OPTGYM_ASSIGN(const std::string bytes, ReadFile(file));
    contents += Sha256(bytes);
  }
  return Sha256(contents);
}

}  // namespace

Result<nlohmann::json> ReadManifest(const Installation& installation, std::string_view name) {
  return ReadVersioned(installation.Programs() / name / "manifest.json", kManifestVersion);
}

void FillIn(Benchmark& benchmark, std::string_view variable, std::string_view value) {
  for (SourceFile& source : benchmark.sources) {
    absl::StrReplaceAll({{variable, value}}, &source.path);
    for (std::string& flag : source.flags) absl::StrReplaceAll({{variable, value}}, &flag);
  }
}

Result<std::shared_ptr<const Dataset>> OpenShipped(const Installation& installation,
                                                   const std::string& name) {
  const fs::path folder = installation.Programs() / name;
  OPTGYM_ASSIGN(const nlohmann::json manifest, ReadManifest(installation, name));
  OPTGYM_ASSIGN(const std::string digest, DigestOfFolder(folder));
  auto dataset = std::make_shared<Shipped>(manifest.value("description", ""));
  for (const nlohmann::json& record : manifest.at("programs")) {
    OPTGYM_ASSIGN(Benchmark benchmark, FromRecord(record));
    const std::string program = record.at("name");
    benchmark.name = (fs::path(name) / program).native();
    benchmark.digest = Sha256(digest + program);
    benchmark.root = folder;
    benchmark.trusted = true;
    FillIn(benchmark, "${PREFIX}", installation.toolchain.native());
    dataset->Add(program, std::move(benchmark));
  }
  return {dataset};
}

}  // namespace optgym
