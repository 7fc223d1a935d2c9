#include "service/datasets/catalog/sorted_lines.h"

#include <algorithm>

namespace optgym {
namespace {

std::string_view Before(std::string_view text, char end) { return text.substr(0, text.find(end)); }

std::string_view After(std::string_view text, char end) {
  return text.substr(std::min(Before(text, end).size() + 1, text.size()));
}

}  // namespace

SortedLines::SortedLines(std::string_view text, std::string_view key) {
  size_t low = 0;  // Both are starts of lines, or the end.
  size_t high = text.size();
  while (low < high) {
    const size_t start = text.substr(0, low + ((high - low) / 2)).rfind('\n') + 1;
    if (Before(text.substr(start), '\t') < key) {
      low = text.size() - After(text.substr(start), '\n').size();
    } else {
      high = start;
    }
  }
  rest_ = text.substr(low);
}

std::string_view SortedLines::key() const { return Before(rest_, '\t'); }

std::string_view SortedLines::value() const { return After(Before(rest_, '\n'), '\t'); }

void SortedLines::Next() { rest_ = After(rest_, '\n'); }

}  // namespace optgym
