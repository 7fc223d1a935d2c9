#ifndef OPTGYM_CLIENT_CC_LINK_INPUTS_H_
#define OPTGYM_CLIENT_CC_LINK_INPUTS_H_

#include <algorithm>
#include <string>
#include <vector>

#include "service/base/files/files.h"

namespace optgym {

// A file on a link's command line that holds objects: one of them, or a static library.
struct LinkInput {
  struct Member {
    bool is_bitcode() const { return bytes.starts_with("BC\xC0\xDE"); }

    std::string name;  // With no folder.
    std::string bytes;
  };

  bool HasBitcode() const { return std::ranges::any_of(members, &Member::is_bitcode); }

  size_t position = 0;  // Of its word.
  fs::path path;
  bool is_archive = false;
  std::vector<Member> members;
};

// Writes a command line of clang or of a linker so that each input has a word of its own: a list
// after -Wl is taken apart, and -l and -L are joined to their values.
std::vector<std::string> WithPlainInputs(const std::vector<std::string>& words);

// The inputs of such a command line. It looks for the libraries of -l in the folders of -L.
Result<std::vector<LinkInput>> FindLinkInputs(const std::vector<std::string>& words);

// Writes `input` into `folder`, under its own name. Gives its path.
Result<fs::path> WriteLinkInput(const LinkInput& input, const fs::path& folder);

// Whether `bytes` start as an object file or a linked program does.
bool IsCompiled(std::string_view bytes);
// The same for a static library.
bool IsArchive(std::string_view bytes);

}  // namespace optgym

#endif  // OPTGYM_CLIENT_CC_LINK_INPUTS_H_
