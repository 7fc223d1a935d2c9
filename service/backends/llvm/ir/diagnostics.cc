#include "service/backends/llvm/ir/diagnostics.h"

#include <cerrno>
#include <cstdlib>
#include <utility>

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/raw_ostream.h"
#include "service/env/compilation_session.h"

namespace optgym {

void CatchFatalErrors() {
  llvm::install_fatal_error_handler([](void*, const char* reason, bool) {
    const std::string activity = std::string(Activity()) + " (LLVM ERROR: " + reason + ")";
    SetActivity(activity);
    std::abort();
  });
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) {
    errno = ENOMEM;
    std::abort();
  });
}

namespace {

int64_t warnings_given = 0;

struct ErrorKeeper final : llvm::DiagnosticHandler {
  bool handleDiagnostics(const llvm::DiagnosticInfo& info) override {
    if (info.getSeverity() == llvm::DS_Warning) ++warnings_given;
    if (info.getSeverity() == llvm::DS_Error && first.empty()) {
      llvm::raw_string_ostream stream(first);
      llvm::DiagnosticPrinterRawOStream printer(stream);
      info.print(printer);
    }
    return true;
  }

  mutable std::string first;
};

}  // namespace

void KeepErrors(llvm::LLVMContext& context) {
  context.setDiagnosticHandler(std::make_unique<ErrorKeeper>(), /*RespectFilters=*/true);
}

int64_t WarningsGiven() { return warnings_given; }

std::string TakeError(llvm::LLVMContext& context) {
  return std::exchange(static_cast<const ErrorKeeper*>(context.getDiagHandlerPtr())->first, "");
}

}  // namespace optgym
