// Parses, copies, compares and prints JSON with Jansson.
#include "jansson.h"

#include "inputs.h"

enum { kRecords = 500 };

int main(int argc, char** argv) {
  static char text[100 * kRecords];
  json_object_seed(1);
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t sum = 0;
  for (int round = 0; round < scale; round++) {
    fill_json(&rng, text, kRecords);
    json_t* tree = json_loads(text, 0, NULL);
    json_t* copy = json_deep_copy(tree);
    check(json_equal(tree, copy), "a copy is equal");
    char* printed = json_dumps(copy, JSON_SORT_KEYS);
    sum = mix_bytes(sum, printed, strlen(printed));
    free(printed);
    json_decref(copy);
    json_decref(tree);
  }

  report("checksum", sum);
  return 0;
}
