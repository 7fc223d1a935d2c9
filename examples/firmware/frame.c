#include "logger.h"

enum { kEnd = 0xC0, kEscape = 0xDB };

typedef struct {
  uint8_t* next;
  uint16_t check;
} Writer;

static void put_byte(Writer* writer, uint8_t byte) {
  writer->check ^= (uint16_t)(byte << 8);
  for (int bit = 0; bit < 8; ++bit)
    writer->check = (uint16_t)((writer->check << 1) ^ (writer->check & 0x8000 ? 0x1021 : 0));
  if (byte == kEnd || byte == kEscape) {
    *writer->next++ = kEscape;
    byte = byte == kEnd ? 0xDC : 0xDD;
  }
  *writer->next++ = byte;
}

/* Small numbers of either sign take one byte. */
static void put_number(Writer* writer, int32_t number) {
  uint32_t rest = number < 0 ? ((uint32_t)-number * 2) - 1 : (uint32_t)number * 2;
  for (; rest >= 0x80; rest >>= 7) put_byte(writer, (uint8_t)(rest | 0x80));
  put_byte(writer, (uint8_t)rest);
}

int pack_frame(uint8_t number, const int16_t* readings, uint8_t* frame) {
  Writer writer = {frame, 0xFFFF};
  put_byte(&writer, number);
  for (int i = 0; i < kReadings; ++i)
    put_number(&writer, readings[i] - (i > 0 ? readings[i - 1] : 0));
  const uint16_t check = writer.check;
  put_byte(&writer, (uint8_t)(check >> 8));
  put_byte(&writer, (uint8_t)check);
  *writer.next++ = kEnd;
  return (int)(writer.next - frame);
}
