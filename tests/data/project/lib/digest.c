#include "shapes.h"

unsigned digest(const char* text, unsigned start) {
  for (; *text; ++text) {
    start ^= (unsigned char)*text;
    for (int bit = 0; bit < 8; ++bit) start = start & 1 ? (start >> 1) ^ 0xEDB88320u : start >> 1;
  }
  return start;
}
