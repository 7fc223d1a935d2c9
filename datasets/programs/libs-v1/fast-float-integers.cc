// Parses integer literals and dotted quads with fast_float's integer parser.
#include <fast_float/fast_float.h>

#include <cstdint>
#include <string_view>

bool ParseLiteral(std::string_view text, int64_t* value) {
  std::string_view prefix = text.substr(0, 2);
  int base = prefix == "0x" ? 16 : prefix == "0o" ? 8 : prefix == "0b" ? 2 : 10;
  const char* digits = text.data() + (base == 10 ? 0 : 2);
  const char* end = text.data() + text.size();
  auto result = fast_float::from_chars(digits, end, *value, base);
  return result.ec == std::errc() && result.ptr == end;
}

bool ParseDottedQuad(const char* cursor, const char* end, uint8_t* octets) {
  for (int i = 0; i < 4; i++) {
    if (i > 0) {
      if (cursor == end || *cursor != '.') return false;
      cursor++;
    }
    auto result = fast_float::from_chars(cursor, end, octets[i]);
    if (result.ec != std::errc()) return false;
    cursor = result.ptr;
  }
  return cursor == end;
}
