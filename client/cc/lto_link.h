#ifndef OPTGYM_CLIENT_CC_LTO_LINK_H_
#define OPTGYM_CLIENT_CC_LTO_LINK_H_

#include <optional>
#include <string>
#include <vector>

#include "service/base/files/files.h"

namespace optgym {

// A link with link-time optimisation, cut in two so that a policy can stand in the middle. lld
// first merges the program's bitcode into one module, as it always does, and stops. That module's
// object then takes the place of all the bitcode in an ordinary link. It is a value, whose files
// are in `folder`.
struct LtoLink {
  // `words` are lld's command line. With `optimise`, lld also runs its own pipeline on the module.
  // Gives nothing if no input is bitcode.
  static Result<std::optional<LtoLink>> Resolve(const std::vector<std::string>& words,
                                                const fs::path& folder, bool optimise);
  // Those of lld's flags that would lose their effect in a link that is cut in two.
  static std::vector<std::string> NotUnderstood(const std::vector<std::string>& words);

  // Keeps it in its folder, for another process.
  Status Save() const;
  static Result<LtoLink> Load(const fs::path& folder);

  fs::path module() const { return folder / "program.bc"; }
  // The second link's command line. An empty `output` leaves the user's.
  std::vector<std::string> Command(const fs::path& object, const fs::path& output = {}) const;
  // What the backend must know of the link: the first as Program::link, and the second as the flags
  // of the module's file.
  std::vector<std::string> Kind() const;
  std::vector<std::string> LlvmFlags() const;

  fs::path folder;
  std::vector<std::string> words;  // With a marker in the place of the first bitcode.
};

// The flags for LLVM and for link-time optimisation are no use to the second link.
std::vector<std::string> WithoutLtoFlags(const std::vector<std::string>& words);

}  // namespace optgym

#endif  // OPTGYM_CLIENT_CC_LTO_LINK_H_
