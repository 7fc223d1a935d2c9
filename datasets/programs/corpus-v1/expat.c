// Parses XML with Expat.
#include "expat.h"

#include "inputs.h"

enum { kRecords = 1000 };

static void on_start(void* sum, const char* name, const char** attributes) {
  *(uint64_t*)sum = mix(*(uint64_t*)sum, name[0] + (attributes[0] != NULL));
}

static void on_text(void* sum, const char* text, int size) {
  *(uint64_t*)sum = mix(*(uint64_t*)sum, text[0] + size);
}

int main(int argc, char** argv) {
  static char text[100 * kRecords];
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t sum = 0;
  for (int round = 0; round < scale; round++) {
    int size = (int)fill_xml(&rng, text, kRecords);
    for (int spaces = 0; spaces < 2; spaces++) {
      XML_Parser parser = spaces ? XML_ParserCreateNS(NULL, 0x7c) : XML_ParserCreate(NULL);
      XML_SetHashSalt(parser, 1);
      XML_SetUserData(parser, &sum);
      XML_SetStartElementHandler(parser, on_start);
      XML_SetCharacterDataHandler(parser, on_text);
      check(XML_Parse(parser, text, size, 1) == XML_STATUS_OK, "it parses");
      XML_ParserFree(parser);
    }
  }

  report("checksum", sum);
  return 0;
}
