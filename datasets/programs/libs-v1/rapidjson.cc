// Builds a RapidJSON document, writes it out and parses it back.
#include <rapidjson/document.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include "harness.h"

namespace {

using Allocator = rapidjson::Document::AllocatorType;

rapidjson::Value MakeOrder(Rng* rng, Allocator& allocator) {
  char note[48];
  snprintf(note, sizeof note, "shelf \"%d\"\tcaf\xc3\xa9", rng_below(rng, 5000));
  rapidjson::Value counts(rapidjson::kArrayType);
  for (int n = rng_below(rng, 8); n > 0; n--) counts.PushBack(rng_below(rng, 200) - 100, allocator);
  rapidjson::Value order(rapidjson::kObjectType);
  order.AddMember("id", rng_next(rng), allocator);
  order.AddMember("price", rng_below(rng, 100000) / 8.0, allocator);
  order.AddMember("paid", rng_below(rng, 2) == 0, allocator);
  order.AddMember("note", rapidjson::Value(note, allocator), allocator);
  order.AddMember("counts", counts, allocator);
  return order;
}

}  // namespace

int main(int argc, char** argv) {
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t text_sum = 0;
  uint64_t paid_sum = 0;
  for (int round = 0; round < 4 * scale; round++) {
    rapidjson::Document orders(rapidjson::kArrayType);
    Allocator& allocator = orders.GetAllocator();
    for (int i = 0; i < 300; i++) orders.PushBack(MakeOrder(&rng, allocator), allocator);

    rapidjson::StringBuffer text;
    rapidjson::Writer<rapidjson::StringBuffer> writer(text);
    orders.Accept(writer);
    text_sum = mix_bytes(text_sum, text.GetString(), text.GetSize());

    rapidjson::Document parsed;
    check(!parsed.Parse(text.GetString()).HasParseError(), "the text parses");
    check(parsed == orders, "the round trip keeps the document");
    for (const auto& order : parsed.GetArray()) {
      if (order["paid"].GetBool()) paid_sum = mix(paid_sum, order["id"].GetUint());
    }
  }
  report("text", text_sum);
  report("paid", paid_sum);
  return 0;
}
