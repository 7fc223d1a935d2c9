// Creates, reads and erases nested values through RapidJSON's JSON Pointer.
#include <rapidjson/document.h>
#include <rapidjson/pointer.h>

#include "harness.h"

namespace {

rapidjson::Pointer RandomPointer(Rng* rng) {
  int site = rng_below(rng, 12);
  int rack = rng_below(rng, 6);
  int slot = rng_below(rng, 10);
  char path[64];
  snprintf(path, sizeof path, "/site~1%d/racks/%d/slot%d", site, rack, slot);
  return rapidjson::Pointer(path);
}

}  // namespace

int main(int argc, char** argv) {
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t erased = 0;
  uint64_t sum = 0;
  for (int round = 0; round < scale; round++) {
    rapidjson::Document document;
    for (int step = 0; step < 2000; step++) {
      rapidjson::Pointer target = RandomPointer(&rng);
      check(target.IsValid(), "the pointer parses");
      target.Set(document, step);
      const rapidjson::Value* value = target.Get(document);
      check(value != nullptr && value->GetInt() == step, "the value reads back");
      sum = mix(sum, RandomPointer(&rng).GetWithDefault(document, -1).GetInt());
      erased += RandomPointer(&rng).Erase(document);
    }
  }
  report("erased", erased);
  report("checksum", sum);
  return 0;
}
