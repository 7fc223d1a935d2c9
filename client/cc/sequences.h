#ifndef OPTGYM_CLIENT_CC_SEQUENCES_H_
#define OPTGYM_CLIENT_CC_SEQUENCES_H_

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "client/cc/build_choices.h"
#include "client/cc/move.h"
#include "service/base/files/files.h"
#include "service/env/spaces.h"

namespace optgym {

// The policy that `optgym search` and `optgym optimize` save: fixed episodes, for source files and
// for the link. docs/search.md defines its file. It is a plain value.
struct Sequences {
  struct Entry {
    bool operator==(const Entry&) const = default;

    Moves moves;
    Digests digests;  // At the start of the episode, of the functions that the moves name.
  };

  // Whether `text` is meant to be such a file, and no ONNX model.
  static bool IsOne(std::string_view text);
  static Result<Sequences> Parse(std::string_view text);

  std::string Text() const;
  // Writes the whole file or none of it.
  Status Save(const fs::path& path) const;

  // The episode whose name is the longest end of `source`, with or without its extension. An
  // empty one leaves the file to clang, and gives null too.
  const Entry* Find(const fs::path& source) const;

  bool operator==(const Sequences&) const = default;

  std::string env;
  Options options;
  std::string compiler_version;
  std::map<std::string, Entry> files;
  std::string reward;  // Of the last search, if that is known.
  BuildChoices build;
  Entry link;  // For the module that link-time optimisation makes of a program.
  // What a search had found for the link when it was last saved. No build uses it.
  Entry draft;
  std::set<std::string> draft_choices;
};

}  // namespace optgym

#endif  // OPTGYM_CLIENT_CC_SEQUENCES_H_
