#include "service/session/limits.h"

#include <limits>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "service/runner/cores.h"

namespace optgym {
namespace {

constexpr int64_t kMost = std::numeric_limits<int32_t>::max();

std::string FlagName(std::string_view name) { return absl::StrReplaceAll(name, {{"_", "-"}}); }

Status CheckRange(std::string_view name, int64_t value, int64_t least) {
  if (value >= least && value <= kMost) return {};
  return Error{Code::kInvalidArgument, "BAD_FLAG",
               absl::StrCat("--", FlagName(name), " must be from ", least, " to ", kMost)};
}

}  // namespace

int64_t Cores() { return std::ssize(AllowedCores()); }

std::map<std::string, int64_t> Limits::ByName() const {
  return {
#define OPTGYM_LIMIT(name, standard, least, description) {FlagName(#name), name},
#include "service/session/limits.def"
#undef OPTGYM_LIMIT
  };
}

Status Limits::Validate() const {
#define OPTGYM_LIMIT(name, standard, least, description) OPTGYM_TRY(CheckRange(#name, name, least));
#include "service/session/limits.def"
#undef OPTGYM_LIMIT
  return {};
}

Status CheckLimit(std::string_view what, int64_t amount, int64_t limit, std::string_view flag) {
  if (amount <= limit) return {};
  return Error{Code::kResourceExhausted, "LIMIT",
               absl::StrCat(amount, " ", what, " is over the limit of ", limit, " (--", flag, ")")};
}

}  // namespace optgym
