// Round trips through JSON text, CBOR and JSON Patch with nlohmann/json.
#include <nlohmann/json.hpp>
#include <string>

#include "harness.h"

namespace {

using nlohmann::json;

json RandomValue(Rng* rng, int depth) {
  json value;
  switch (depth > 0 ? rng_below(rng, 2) : 2 + rng_below(rng, 4)) {
    case 0:
      for (int n = 1 + rng_below(rng, 4); n > 0; n--) value.push_back(RandomValue(rng, depth - 1));
      return value;
    case 1:
      for (int n = 1 + rng_below(rng, 4); n > 0; n--) {
        std::string key = "key" + std::to_string(rng_below(rng, 6));
        value[key] = RandomValue(rng, depth - 1);
      }
      return value;
    case 2:
      return rng_below(rng, 200000) - 100000;
    case 3:
      return rng_below(rng, 100000) / 7.0;
    case 4:
      return "\"caf\xc3\xa9\" " + std::to_string(rng_next(rng));
    default:
      return rng_below(rng, 2) == 0;
  }
}

}  // namespace

int main(int argc, char** argv) {
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t edits = 0;
  uint64_t sum = 0;
  json previous;
  for (int round = 0; round < 15 * scale; round++) {
    json value = RandomValue(&rng, 4);
    std::string text = value.dump(2);
    check(json::parse(text) == value, "the text reads back");
    check(json::from_cbor(json::to_cbor(value)) == value, "the CBOR reads back");
    json patch = json::diff(previous, value);
    previous.patch_inplace(patch);
    check(previous == value, "the patch gives the new value");
    edits += patch.size();
    sum = mix_bytes(sum, text.data(), text.size());
  }
  report("edits", edits);
  report("checksum", sum);
  return 0;
}
