#include "service/daemon/ops/limits/limits.h"

#include <limits>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace optgym {
namespace {

constexpr int64_t kMost = std::numeric_limits<int32_t>::max();

std::string FlagName(std::string_view name) { return absl::StrReplaceAll(name, {{"_", "-"}}); }

Status CheckRange(std::string_view name, int64_t value, int64_t least) {
  const int64_t most = name.ends_with("percent") ? 100 : kMost;
  if (value >= least && value <= most) return {};
  return BadFlag(absl::StrCat("--", FlagName(name), " must be from ", least, " to ", most));
}

}  // namespace

std::map<std::string, int64_t> Limits::ByName() const {
  return {
#define OPTGYM_LIMIT(name, standard, least, description) {FlagName(#name), name},
#include "service/daemon/ops/limits/limits.def"
#undef OPTGYM_LIMIT
  };
}

Status Limits::Validate() const {
#define OPTGYM_LIMIT(name, standard, least, description) OPTGYM_TRY(CheckRange(#name, name, least));
#include "service/daemon/ops/limits/limits.def"
#undef OPTGYM_LIMIT
  return {};
}

Status Limits::CheckShare(Caller caller, std::string_view what, int64_t amount,
                          int64_t limit) const {
  const int64_t share = std::max<int64_t>(limit * caller_percent / 100, 1);
  if (caller == kAnyone || amount <= share) return {};
  return CheckLimit(absl::StrCat(what, " for one caller"), amount, share, "caller-percent");
}

Status CheckNesting(std::string_view pipeline, const Limits& limits) {
  int64_t depth = 0;
  int64_t deepest = 0;
  for (const char c : pipeline) {
    depth += static_cast<int>(c == '(') - static_cast<int>(c == ')');
    deepest = std::max(deepest, depth);
  }
  return CheckLimit("levels of nesting", deepest, limits.max_pipeline_depth, "max-pipeline-depth");
}

Status CheckLimit(std::string_view what, int64_t amount, int64_t limit, std::string_view flag) {
  if (amount <= limit) return {};
  return Error{Code::kResourceExhausted, "LIMIT",
               absl::StrCat(amount, " ", what, " is over the limit of ", limit, " (--", flag, ")")};
}

}  // namespace optgym
