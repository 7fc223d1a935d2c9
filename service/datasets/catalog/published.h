#ifndef OPTGYM_SERVICE_DATASETS_CATALOG_PUBLISHED_H_
#define OPTGYM_SERVICE_DATASETS_CATALOG_PUBLISHED_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace optgym {

// The one installable set whose manifest comes with optgym.
inline constexpr std::array<std::string_view, 2> kDebianDatasets = {"corpus-v1", "debian-v1"};

struct PinnedFile {
  std::string url;
  std::string sha256;

  std::string name() const { return url.substr(url.rfind('/') + 1); }
};

// One of the datasets that CompilerGym published.
struct Published {
  // What the archive holds, and so how it becomes benchmarks.
  enum class Layout : uint8_t { kBitcode, kCbench, kC, kChstone, kPoj104, kOpenCl };

  std::string name;
  std::string description;
  std::string split;  // For all of it: a project is never divided.
  Layout layout;
  std::string folder;  // Where in the archive the programs are.
  PinnedFile archive;
  std::optional<PinnedFile> names;   // The programs that CompilerGym offers, where that isn't all.
  std::optional<PinnedFile> inputs;  // For running them.
};

// Sorted by name.
const std::vector<Published>& PublishedDatasets();
// All that `optgym datasets install` takes.
std::vector<std::string> InstallableNames();

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_CATALOG_PUBLISHED_H_
