// Moves through UTF-8 by code points, in both directions, with utfcpp's checked iterators.
#include <utf8.h>

#include <algorithm>
#include <cstddef>

using Cursor = utf8::iterator<const char*>;

bool IsPalindrome(const char* begin, const char* end) {
  Cursor first(begin, begin, end);
  Cursor last(end, begin, end);
  while (first != last) {
    if (--last == first) break;
    if (*first++ != *last) return false;
  }
  return true;
}

const char* StartOfWord(const char* begin, const char* at) {
  while (at != begin) {
    const char* before = at;
    char32_t point = utf8::prior(before, begin);
    if (point == U' ' || point == U'\u3000') break;
    at = before;
  }
  return at;
}

const char* MoveRight(const char* at, const char* end, std::ptrdiff_t points) {
  utf8::advance(at, std::min(points, utf8::distance(at, end)), end);
  return at;
}
