#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_PASSES_TRUST_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_PASSES_TRUST_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "service/backends/llvm/passes/pipeline.h"

// Which passes may run by default. pass_trust.def has the classes.
namespace optgym {

// From the most trusted.
enum class Trust : uint8_t { kTrusted, kGuarded, kExperimental };

std::string NameOf(Trust trust);

struct TrustClass {
  Trust trust;
  std::string_view reason;
  bool listed = true;  // Whether the table has a row for the pass.
};

// `pass` may have parameters, as in "gvn<no-pre>".
TrustClass TrustOf(std::string_view pass);
// That of its least trusted pass.
TrustClass TrustOf(const Pipeline& pipeline);

// Removes the experimental passes, and gives a notice for each. The text may be left empty.
std::vector<std::string> DropExperimental(Pipeline& pipeline);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_PASSES_TRUST_H_
