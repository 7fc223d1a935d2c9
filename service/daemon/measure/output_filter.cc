#include "service/daemon/measure/output_filter.h"

#include "absl/strings/str_split.h"
#include "re2/re2.h"
#include "service/base/names.h"

namespace optgym {

Result<OutputFilter> OutputFilter::For(const std::string& pattern) {
  OutputFilter filter;
  if (pattern.empty()) return filter;
  RE2::Options options(RE2::Latin1);  // Output may be any bytes.
  options.set_log_errors(false);
  filter.pattern_ = std::make_shared<const RE2>(pattern, options);
  if (filter.pattern_->ok()) return filter;
  return Error{Code::kInvalidArgument, "BAD_OPTION",
               "option ignore_output: " + Quote(pattern) +
                   " is no regular expression: " + filter.pattern_->error()};
}

std::string OutputFilter::Apply(std::string_view output) const {
  if (!pattern_) return std::string(output);
  std::string kept;
  for (const std::string_view whole : absl::StrSplit(output, '\n')) {
    std::string line(whole);
    RE2::GlobalReplace(&line, *pattern_, "");
    if (!line.empty() || whole.empty()) kept.append(line).push_back('\n');
  }
  return kept;
}

}  // namespace optgym
