#include "service/datasets/import/words.h"

#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "service/base/files/paths.h"
#include "service/base/names.h"
#include "service/datasets/import/unit.h"

namespace optgym {
namespace {

constexpr int kMostResponseFiles = 100;

}  // namespace

Result<std::vector<std::string>> SplitWords(std::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (std::string_view rest = text; !rest.empty();) {
    if (quote != '\'' &&
        (absl::ConsumePrefix(&rest, "\\\n") || absl::ConsumePrefix(&rest, "\\\r\n"))) {
      continue;
    }
    const char c = rest[0];
    rest.remove_prefix(1);
    if (quote == 0 && absl::ascii_isspace(c)) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (c == '\\' && !rest.empty() &&
        (quote == 0 || (quote == '"' && absl::StrContains("\"\\$`", rest[0])))) {
      words.back() += rest[0];
      rest.remove_prefix(1);
    } else if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  if (quote != 0) return BadInput("a quote is never closed in " + Quote(text));
  return words;
}

Result<std::vector<std::string>> ExpandResponseFiles(const std::vector<std::string>& words,
                                                     const fs::path& directory) {
  std::vector<std::string> expanded = words;
  int files = 0;
  for (auto word = expanded.begin(); word != expanded.end();) {
    if (!word->starts_with('@')) {
      ++word;
      continue;
    }
    // CMake names a map of C++ modules, which only the build writes. Modules can't be imported.
    if (word->ends_with(".modmap") && !IsFile(directory / word->substr(1))) {
      word = expanded.erase(word);
      continue;
    }
    if (++files > kMostResponseFiles)
      return BadInput("response file " + *word + " includes itself");
    OPTGYM_ASSIGN(const std::string text, ReadFile(directory / word->substr(1)));
    OPTGYM_ASSIGN(const auto inner, SplitWords(WithoutByteOrderMark(text)));
    word = expanded.insert(expanded.erase(word), inner.begin(), inner.end());
  }
  return expanded;
}

std::vector<std::string> ReadMakeRule(std::string_view rule) {
  // Line ends are free to mark the gaps between names, which can't hold them.
  const std::string lines =
      absl::StrReplaceAll(rule.substr(rule.find(':') + 1),
                          {{"\\\n", "\n"}, {"\\ ", " "}, {"\\#", "#"}, {"$$", "$"}, {" ", "\n"}});
  return absl::StrSplit(lines, '\n', absl::SkipEmpty());
}

}  // namespace optgym
