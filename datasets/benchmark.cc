#include "datasets/benchmark.h"

#include "absl/strings/ascii.h"

namespace optgym {

std::optional<Language> LanguageOf(std::string_view file) {
  const std::string exact = std::filesystem::path(file).extension();
  const std::string ending = absl::AsciiStrToLower(exact);
  if (ending == ".ll" || ending == ".bc") return Language::kIr;
  if (exact == ".c") return Language::kC;
  if (exact == ".C" || ending == ".cc" || ending == ".cpp" || ending == ".cxx" ||
      ending == ".c++") {
    return Language::kCxx;
  }
  return std::nullopt;
}

}  // namespace optgym
