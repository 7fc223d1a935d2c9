#include "service/datasets/install/origin.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "service/base/files/paths.h"
#include "service/datasets/install/checksum.h"
#include "service/datasets/install/download.h"

namespace optgym {
namespace {

std::string Locate(const std::string& location, const PinnedFile& file, bool is_main) {
  if (location.empty()) return file.url;
  if (location.ends_with('/') || IsFolder(location)) return fs::path(location) / file.name();
  return is_main ? location : location.substr(0, location.rfind('/') + 1) + file.name();
}

}  // namespace

Result<fs::path> Origin::Fetch(const PinnedFile& file, bool is_main, const fs::path& folder) const {
  const std::string source = Locate(location, file, is_main);
  const fs::path path = IsUrl(source) ? folder / file.name() : fs::path(source);
  if (IsUrl(source)) {
    OPTGYM_TRY(Download(source, path));
  } else if (!IsFile(path)) {
    return Error{Code::kNotFound, "BAD_FILE", "there is no file " + source + "; check --from"};
  }
  OPTGYM_ASSIGN(const std::string found, Sha256OfFile(path));
  const auto matches = [&](const std::string& each) { return absl::EqualsIgnoreCase(each, found); };
  if (matches(file.sha256) || std::ranges::any_of(checksums, matches)) return path;
  return Error{Code::kDataLoss, "BAD_CHECKSUM",
               absl::StrCat(source, " has the SHA-256 ", found, ", not ", file.sha256,
                            "; fetch it again, or if you trust it, name its sum with --sha256")};
}

}  // namespace optgym
