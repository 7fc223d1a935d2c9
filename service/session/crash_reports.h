#ifndef OPTGYM_SERVICE_SESSION_CRASH_REPORTS_H_
#define OPTGYM_SERVICE_SESSION_CRASH_REPORTS_H_

#include <optional>

#include "service/session/core.h"

namespace optgym {

// If `error` is a crash of the compiler or invalid IR, these leave a folder under the data folder's
// crashes/ with which a stock tool can meet it again. They work in the background, and write one
// folder for each program and message.

// `action` failed at the end of `trail`; without one, an observation did.
void ReportCrash(Core& core, const Problem& problem, const Trail::Ptr& trail,
                 const std::optional<Action>& action, const Error& error);

void ReportLoadingCrash(Core& core, const Problem& problem, const Error& error);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_SESSION_CRASH_REPORTS_H_
