#ifndef OPTGYM_SERVICE_DAEMON_MEASURE_OUTPUT_FILTER_H_
#define OPTGYM_SERVICE_DAEMON_MEASURE_OUTPUT_FILTER_H_

#include <memory>
#include <string>
#include <string_view>

#include "service/base/error.h"

namespace re2 {
class RE2;
}  // namespace re2

namespace optgym {

// Takes the parts that vary from run to run, such as times, out of a program's output, before that
// is compared. Thread-safe.
class OutputFilter {
 public:
  // `pattern` is the option `ignore_output`. An empty one, like the default filter, keeps all.
  static Result<OutputFilter> For(const std::string& pattern);

  // Removes each match from each line, and the lines of which that leaves nothing.
  std::string Apply(std::string_view output) const;

 private:
  std::shared_ptr<const re2::RE2> pattern_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DAEMON_MEASURE_OUTPUT_FILTER_H_
