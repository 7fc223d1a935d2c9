#include "service/daemon/cache/keyed_hash.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "service/base/async/random.h"
#include "service/base/files/files.h"
#include "service/base/hash.h"

namespace optgym {

uint64_t KeyedHash(const std::vector<std::string_view>& parts) {
  static const auto secret = Unguessable<std::array<char, 32>>();
  std::string text(secret.begin(), secret.end());
  for (const std::string_view part : parts) absl::StrAppend(&text, part.size(), ":", part);
  return HashOf(Sha256(text));
}

}  // namespace optgym
