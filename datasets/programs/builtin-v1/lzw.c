// LZW compression with an open-addressing dictionary that restarts when it is full.
#include <string.h>

#include "harness.h"

enum { kSize = 80000, kLiterals = 256, kCodes = 4096, kSlots = 2 * kCodes };

typedef struct {
  uint32_t key;
  uint16_t code;  // Zero marks a free slot.
} Slot;

// A phrase of the decoder's dictionary, as a range of the output so far.
typedef struct {
  int start;
  int length;
} Phrase;

static Slot* find_slot(Slot* slots, uint32_t key) {
  uint32_t index = (key * 2654435761u >> 16) % kSlots;
  while (slots[index].code != 0 && slots[index].key != key) index = (index + 1) % kSlots;
  return &slots[index];
}

static int compress(const uint8_t* text, int size, uint16_t* codes) {
  static Slot slots[kSlots];
  memset(slots, 0, sizeof slots);
  int next_code = kLiterals;
  int count = 0;
  uint32_t prefix = text[0];
  for (int i = 1; i < size; i++) {
    uint32_t key = prefix << 8 | text[i];
    Slot* slot = find_slot(slots, key);
    if (slot->code != 0) {
      prefix = slot->code;
      continue;
    }
    codes[count++] = prefix;
    prefix = text[i];
    *slot = (Slot){key, next_code++};
    if (next_code == kCodes) {
      memset(slots, 0, sizeof slots);
      next_code = kLiterals;
    }
  }
  codes[count++] = prefix;
  return count;
}

static int expand(const uint16_t* codes, int count, uint8_t* out) {
  static Phrase phrases[kCodes];
  int next_code = kLiterals;
  int size = 0;
  for (int i = 0; i < count; i++) {
    int start = size;
    if (codes[i] < kLiterals) {
      out[size++] = codes[i];
    } else {
      Phrase phrase = phrases[codes[i]];
      for (int j = 0; j < phrase.length; j++) out[size++] = out[phrase.start + j];
    }
    phrases[next_code++] = (Phrase){start, size - start + 1};
    if (next_code == kCodes) next_code = kLiterals;
  }
  return size;
}

static void write_prose(Rng* rng, uint8_t* text) {
  static const char* const kWords[] = {"the ",  "river ", "runs ",   "under ", "a ",
                                       "old ",  "mill. ", "stone ",  "and ",   "bridge, ",
                                       "past ", "slow ",  "willow ", "of ",    "turns "};
  for (int size = 0; size < kSize;) {
    const char* word = kWords[rng_below(rng, sizeof kWords / sizeof *kWords)];
    while (*word != '\0' && size < kSize) text[size++] = *word++;
  }
}

int main(int argc, char** argv) {
  static uint8_t text[kSize], expanded[kSize];
  static uint16_t codes[kSize];
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t total = 0;
  uint64_t sum = 0;
  for (int round = 0; round < 2 * scale; round++) {
    write_prose(&rng, text);
    int count = compress(text, kSize, codes);
    check(expand(codes, count, expanded) == kSize, "the round trip keeps the size");
    check(memcmp(text, expanded, kSize) == 0, "the round trip keeps the text");
    total += count;
    for (int i = 0; i < count; i++) sum = mix(sum, codes[i]);
  }
  report("codes", total);
  report("checksum", sum);
  return 0;
}
