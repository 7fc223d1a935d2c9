// Generated inputs for the drivers of this set, in C and C++.
#ifndef OPTGYM_INPUTS_H_
#define OPTGYM_INPUTS_H_

#include <string.h>

#include "harness.h"

static inline const char* any_word(Rng* rng) {
  static const char* const kWords[] = {"river", "stone",  "under", "quiet", "lantern", "of",
                                       "north", "meadow", "the",   "iron",  "a",       "winter"};
  return kWords[rng_below(rng, sizeof kWords / sizeof *kWords)];
}

// Fills `text` with words, and now and then a number. It has no terminator.
static inline void fill_words(Rng* rng, char* text, int size) {
  for (int at = 0; at < size;) {
    if (rng_below(rng, 8) == 0) text[at++] = (char)('0' + rng_below(rng, 10));
    for (const char* word = any_word(rng); *word != '\0' && at < size;) text[at++] = *word++;
    if (at < size) text[at++] = ' ';
  }
}

// Writes `head`, then `count` records, then `tail`, and gives the length. `record` is a format for
// a number, a word, a number and a word. `text` must have room for them.
static inline size_t fill_records(Rng* rng, char* text, const char* head, const char* record,
                                  int count, const char* tail) {
  char* end = text + sprintf(text, "%s", head);
  for (int i = 0; i < count; i++) {
    const char* first = any_word(rng);
    int number = rng_below(rng, 100000);
    end += sprintf(end, record, i, first, number, any_word(rng));
  }
  return (size_t)(end - text) + (size_t)sprintf(end, "%s", tail);
}

// Both need 100 bytes for each record.
static inline size_t fill_json(Rng* rng, char* text, int count) {
  return fill_records(rng, text, "[",
                      "{\"id\": %d, \"name\": \"%s\\n\", \"tags\": [%d, true, \"%s\"]},\n", count,
                      "null]");
}

static inline size_t fill_xml(Rng* rng, char* text, int count) {
  return fill_records(rng, text, "<list>",
                      "<item id='%d' kind='%s'><n>%d</n>%s &amp; more</item>\n", count, "</list>");
}

#endif  // OPTGYM_INPUTS_H_
