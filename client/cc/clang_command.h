#ifndef OPTGYM_CLIENT_CC_CLANG_COMMAND_H_
#define OPTGYM_CLIENT_CC_CLANG_COMMAND_H_

#include <string>
#include <vector>

#include "client/cc/build_choices.h"

namespace optgym {

// The arguments of one call of clang's driver, with no response file among them. It is a plain
// value, and judges by the words alone, which is quicker than asking the driver.
struct ClangArguments {
  bool Has(std::string_view flag) const;
  // Whether it goes on to the link, if it has any input.
  bool Links() const;
  // Whether it is a build system's test of the compiler, and no part of the project.
  bool IsProbe() const;

  // With the flags of `choices` after the user's own, so that they prevail. See CompileFlags.
  ClangArguments With(const BuildChoices& choices, const fs::path& source,
                      const fs::path& folder) const;

  // The whole command. The toolchain's clang is told to use this machine's headers, libraries and
  // linker, as one that was installed here would.
  std::vector<std::string> Command(bool cxx) const;

  std::vector<std::string> words;
};

}  // namespace optgym

#endif  // OPTGYM_CLIENT_CC_CLANG_COMMAND_H_
