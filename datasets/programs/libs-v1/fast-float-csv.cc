// Reads rows of single-precision numbers with decimal commas, using fast_float's options.
#include <fast_float/fast_float.h>

#include <vector>

// Appends the numbers of a row that is separated by semicolons.
bool ParseRow(const char* cursor, const char* end, std::vector<float>* row) {
  using Format = fast_float::chars_format;
  const fast_float::parse_options options(
      Format::fixed | Format::allow_leading_plus | Format::skip_white_space, ',');
  for (;;) {
    float value = 0;
    auto result = fast_float::from_chars_advanced(cursor, end, value, options);
    if (result.ec != std::errc()) return false;
    row->push_back(value);
    if (result.ptr == end) return true;
    if (*result.ptr != ';') return false;
    cursor = result.ptr + 1;
  }
}
