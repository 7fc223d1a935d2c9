// Transforms trusted text with the unchecked functions of utfcpp.
#include <utf8.h>

#include <cstddef>

char* UpperCaseCyrillic(const char* text, const char* end, char* out) {
  while (text < end) {
    char32_t point = utf8::unchecked::next(text);
    out = utf8::unchecked::append(point >= 0x430 && point <= 0x44f ? point - 0x20 : point, out);
  }
  return out;
}

char* Reverse(const char* begin, const char* end, char* out) {
  while (end > begin) out = utf8::unchecked::append(utf8::unchecked::prior(end), out);
  return out;
}

size_t Widen(const char* text, size_t size, char16_t* out) {
  return utf8::unchecked::utf8to16(text, text + size, out) - out;
}

size_t Narrow(const char16_t* text, size_t size, char* out) {
  return utf8::unchecked::utf16to8(text, text + size, out) - out;
}
