// Finds and replaces invalid UTF-8 with utfcpp.
#include <utf8.h>

#include <string>
#include <string_view>

std::string Sanitise(std::string_view text) {
  if (utf8::starts_with_bom(text)) text.remove_prefix(3);
  return utf8::is_valid(text) ? std::string(text) : utf8::replace_invalid(text);
}

size_t CountInvalidBytes(std::string_view text) {
  for (size_t count = 0;; count++) {
    size_t at = utf8::find_invalid(text);
    if (at == std::string_view::npos) return count;
    text.remove_prefix(at + 1);
  }
}
