// Parses, copies, compares and prints JSON with cJSON.
#include "cJSON.h"

#include "inputs.h"

enum { kRecords = 500 };

int main(int argc, char** argv) {
  static char text[100 * kRecords];
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t sum = 0;
  for (int round = 0; round < scale; round++) {
    fill_json(&rng, text, kRecords);
    cJSON* tree = cJSON_Parse(text);
    cJSON* copy = cJSON_Duplicate(tree, 1);
    check(cJSON_Compare(tree, copy, 1), "a copy is equal");
    char* printed = cJSON_Print(copy);
    sum = mix_bytes(sum, printed, strlen(printed));
    free(printed);
    cJSON_Delete(copy);
    cJSON_Delete(tree);
  }

  report("checksum", sum);
  return 0;
}
