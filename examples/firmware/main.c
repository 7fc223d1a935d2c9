/* A data logger: it filters readings, packs them into frames, and prints each frame in hex. */

#include <stdint.h>
#include <stdio.h>

#include "logger.h"

static int16_t read_sensor(void) {
  static uint32_t state = 1;
  state = state * 1664525U + 1013904223U;
  return (int16_t)(500 + (state >> 26) + (state % 23 == 0 ? 900 : 0));
}

static void send(const uint8_t* bytes, int count) {
  for (int i = 0; i < count; ++i) {
    putchar("0123456789abcdef"[bytes[i] >> 4]);
    putchar("0123456789abcdef"[bytes[i] & 15]);
  }
  putchar('\n');
}

int main(void) {
  Filter filter = {0};
  for (uint8_t number = 0; number < 4; ++number) {
    int16_t readings[kReadings];
    uint8_t frame[kLongestFrame];
    for (int i = 0; i < kReadings; ++i) readings[i] = filter_next(&filter, read_sensor());
    send(frame, pack_frame(number, readings, frame));
  }
  return 0;
}
