#include "service/session/retries.h"

#include "absl/strings/str_cat.h"
#include "spdlog/spdlog.h"

namespace optgym {
namespace {

constexpr int kMostKills = 20;

}  // namespace

std::string LogPrefix(Caller caller) {
  return caller == kAnyone ? "" : absl::StrCat("caller ", caller, ": ");
}

Error Explain(const LastWords& words, const std::string& work, const Limits& limits) {
  const std::string where = words.activity.empty() ? "" : " in " + words.activity;
  if (words.cause == LastWords::Cause::kTimeout) {
    return {Code::kDeadlineExceeded, "TIMEOUT",
            absl::StrCat(work, " was stopped", where, " after ", limits.step_timeout_ms,
                         " ms (--step-timeout-ms)")};
  }
  if (words.cause == LastWords::Cause::kMemory) {
    return {Code::kResourceExhausted, "OUT_OF_MEMORY",
            absl::StrCat(work, " needed more than ", limits.worker_memory_mb, " MB", where,
                         " (--worker-memory-mb)")};
  }
  return {Code::kInternal, "CRASH", absl::StrCat(work, " crashed", where, ": ", words.detail)};
}

Status Retries::After(const Reply& reply, const std::string& work) {
  if (const auto* error = std::get_if<Error>(&reply)) {
    if (error->reason != Worker::kKilled) return *error;
    ++core_.stats.workers_killed;
    spdlog::debug("the worker for {} was killed", work);
    if (++kills_ <= kMostKills) return {};
    return Error{error->code, error->reason, work + " failed: " + error->message};
  }
  const auto* words = std::get_if<LastWords>(&reply);
  const LastWords last = words != nullptr ? *words : Worker::Garbled();
  Stats& stats = core_.stats;
  ++(last.cause == LastWords::Cause::kCrash     ? stats.workers_crashed
     : last.cause == LastWords::Cause::kTimeout ? stats.workers_timed_out
                                                : stats.workers_out_of_memory);
  if (last.cause == LastWords::Cause::kCrash && ++crashes_ == 1) return {};
  const Error error = Explain(last, work, core_.limits);
  spdlog::warn("{}{}", LogPrefix(caller_), error.message);
  return error;
}

bool IsRepeatable(const Error& error) {
  return error.code == Code::kInternal || error.code == Code::kInvalidArgument ||
         error.code == Code::kFailedPrecondition;
}

}  // namespace optgym
