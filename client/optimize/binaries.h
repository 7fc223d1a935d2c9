#ifndef OPTGYM_CLIENT_OPTIMIZE_BINARIES_H_
#define OPTGYM_CLIENT_OPTIMIZE_BINARIES_H_

#include <set>
#include <string>

#include "service/base/files/files.h"

namespace optgym::optimize {

// What the toolchain's tools say of an object file or a linked binary.

// The symbols that it defines. None if it is stripped.
Result<std::set<std::string>> SymbolsOf(const fs::path& file);

// What an object's source has put into a section by name, as a table of interrupts is. With
// `all_by_name`, as for assembly code, that holds for `.text` and its like too.
struct Placed {
  std::set<std::string> symbols;
  std::set<std::string> bare_sections;  // They have no symbol.
};
Result<Placed> PlacedIn(const fs::path& object, bool all_by_name);

}  // namespace optgym::optimize

#endif  // OPTGYM_CLIENT_OPTIMIZE_BINARIES_H_
