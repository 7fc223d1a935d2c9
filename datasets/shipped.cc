#include "datasets/shipped.h"

#include <map>
#include <set>

#include "absl/strings/str_replace.h"
#include "datasets/record.h"
#include "nlohmann/json.hpp"

namespace optgym {
namespace {

constexpr int kManifestVersion = 1;

class Shipped final : public Dataset {
 public:
  void Add(const std::string& name, Benchmark benchmark) {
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

 private:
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

Result<std::shared_ptr<const Dataset>> OpenShipped(const Installation& installation,
                                                   const std::string& name) {
  const fs::path folder = installation.Programs() / name;
  OPTGYM_ASSIGN(const nlohmann::json manifest,
                ReadVersioned(folder / "manifest.json", kManifestVersion));
  OPTGYM_ASSIGN(const std::string digest, DigestOfFolder(folder));
  auto dataset = std::make_shared<Shipped>();
  for (const nlohmann::json& record : manifest.at("programs")) {
    OPTGYM_ASSIGN(Benchmark benchmark, FromRecord(record));
    const std::string program = record.at("name");
    benchmark.name = (fs::path(name) / program).native();
    benchmark.digest = Sha256(digest + program);
    benchmark.root = folder;
    benchmark.trusted = true;
    for (SourceFile& source : benchmark.sources) {
      for (std::string& flag : source.flags) {
        absl::StrReplaceAll({{"${PREFIX}", installation.toolchain.native()}}, &flag);
      }
    }
    dataset->Add(program, std::move(benchmark));
  }
  return {dataset};
}

}  // namespace optgym
