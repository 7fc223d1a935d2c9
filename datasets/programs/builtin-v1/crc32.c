// Table-driven CRC-32 of a stream of random bytes.
#include "harness.h"

enum { kBytesPerRound = 600000 };

static uint32_t table[256];

static void build_table(void) {
  for (uint32_t byte = 0; byte < 256; byte++) {
    uint32_t crc = byte;
    for (int bit = 0; bit < 8; bit++) crc = (crc >> 1) ^ (crc & 1 ? 0xedb88320u : 0);
    table[byte] = crc;
  }
}

static uint32_t update(uint32_t crc, uint8_t byte) {
  return (crc >> 8) ^ table[(crc ^ byte) & 255];
}

int main(int argc, char** argv) {
  int64_t size = (int64_t)parse_scale(argc, argv) * kBytesPerRound;
  Rng rng;
  rng_init(&rng);
  build_table();
  check(table[255] == 0x2d02ef8du, "the table is that of CRC-32");
  uint32_t crc = 0xffffffffu;
  while (size-- > 0) crc = update(crc, (uint8_t)rng_next(&rng));
  report("crc", ~crc);
  return 0;
}
