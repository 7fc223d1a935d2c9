#ifndef OPTGYM_CLIENT_OPTIMIZE_BINARIES_H_
#define OPTGYM_CLIENT_OPTIMIZE_BINARIES_H_

#include <set>
#include <string>

#include "service/base/files/files.h"

namespace optgym::optimize {

// What the toolchain's tools say of an object file or a linked binary.

// llvm-size's text plus data.
Result<int64_t> SizeOf(const fs::path& file);

// The symbols that it defines. None if it is stripped.
Result<std::set<std::string>> SymbolsOf(const fs::path& file);

// Those of them that their source has put into a section by name, as a table of interrupts is.
Result<std::set<std::string>> PlacedSymbolsOf(const fs::path& object);

}  // namespace optgym::optimize

#endif  // OPTGYM_CLIENT_OPTIMIZE_BINARIES_H_
