#ifndef OPTGYM_DATASETS_IMPORT_CHECKER_H_
#define OPTGYM_DATASETS_IMPORT_CHECKER_H_

#include <memory>
#include <string>
#include <vector>

#include "datasets/benchmark.h"
#include "datasets/install/workshop.h"
#include "service/env/compilation_session.h"

namespace optgym {

// Tries imported files as the daemon will use them: in the sandbox, with only the dataset's root
// in sight. What is wrong with them is a BAD_PROGRAM. Thread-safe.
class Checker {
 public:
  Checker(const Workshop& workshop, fs::path root) : workshop_(workshop), root_(std::move(root)) {}

  // Compiles a source, or verifies IR.
  Result<std::shared_ptr<const Program>> Check(const SourceFile& source) const;

  // Links checked files, and tells whether they have a `main`. If they do and are for this
  // machine, but make no executable with `libraries`, a note says why.
  Result<bool> Link(const std::vector<std::shared_ptr<const Program>>& parts,
                    const std::vector<std::string>& libraries, bool for_host) const;

 private:
  Status Verify(const std::string& file) const;
  fs::path Tool(std::string_view name) const { return workshop_.sandbox.installation().Tool(name); }

  const Workshop& workshop_;
  const fs::path root_;
};

}  // namespace optgym

#endif  // OPTGYM_DATASETS_IMPORT_CHECKER_H_
