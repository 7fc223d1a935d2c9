// Parses YAML with LibYAML.
#include "inputs.h"
#include "yaml.h"

enum { kRecords = 400 };

int main(int argc, char** argv) {
  static char text[100 * kRecords];
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t sum = 0;
  for (int round = 0; round < scale; round++) {
    size_t size = fill_records(
        &rng, text, "", "- id: %d\n  name: \"%s\"\n  tags: [%d, %s] # A note\n", kRecords, "");
    yaml_parser_t parser;
    yaml_document_t document;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (unsigned char*)text, size);
    check(yaml_parser_load(&parser, &document), "it parses");
    sum = mix(sum, size + (document.nodes.top - document.nodes.start));
    yaml_document_delete(&document);
    yaml_parser_delete(&parser);
  }

  report("checksum", sum);
  return 0;
}
