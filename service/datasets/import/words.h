#ifndef OPTGYM_SERVICE_DATASETS_IMPORT_WORDS_H_
#define OPTGYM_SERVICE_DATASETS_IMPORT_WORDS_H_

#include <string>
#include <string_view>
#include <vector>

#include "service/base/files/files.h"

namespace optgym {

// Splits at white space, with a POSIX shell's quotes and backslashes. Nothing is expanded.
Result<std::vector<std::string>> SplitWords(std::string_view text);

// Replaces each @FILE with the words in that file. Relative names start in `directory`.
Result<std::vector<std::string>> ExpandResponseFiles(const std::vector<std::string>& words,
                                                     const fs::path& directory);

// The files that the one rule in `clang -M`'s output depends on.
std::vector<std::string> ReadMakeRule(std::string_view rule);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_IMPORT_WORDS_H_
