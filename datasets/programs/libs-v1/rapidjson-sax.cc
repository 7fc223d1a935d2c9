// Streams JSON through RapidJSON's iterative reader into its pretty writer, then minifies it.
#include <rapidjson/prettywriter.h>
#include <rapidjson/reader.h>
#include <rapidjson/stringbuffer.h>

#include <cstring>

#include "harness.h"

namespace {

using Buffer = rapidjson::StringBuffer;

void WriteValue(Rng* rng, rapidjson::Writer<Buffer>& writer, int depth) {
  static const char* const kWords[] = {"id", "line\nbreak", "\xe2\x82\xac", "a longer name"};
  switch (depth > 0 ? rng_below(rng, 2) : 2 + rng_below(rng, 3)) {
    case 0:
      writer.StartArray();
      for (int n = rng_below(rng, 6); n > 0; n--) WriteValue(rng, writer, depth - 1);
      writer.EndArray();
      break;
    case 1:
      writer.StartObject();
      for (int n = rng_below(rng, 5); n > 0; n--) {
        writer.Key(kWords[n - 1]);
        WriteValue(rng, writer, depth - 1);
      }
      writer.EndObject();
      break;
    case 2:
      writer.Int(rng_below(rng, 2000000) - 1000000);
      break;
    case 3:
      writer.String(kWords[rng_below(rng, 4)]);
      break;
    default:
      writer.Null();
  }
}

template <typename Writer>
Buffer Rewrite(const Buffer& text) {
  Buffer out;
  Writer writer(out);
  rapidjson::StringStream stream(text.GetString());
  constexpr unsigned kFlags =
      rapidjson::kParseIterativeFlag | rapidjson::kParseValidateEncodingFlag;
  check(!rapidjson::Reader().Parse<kFlags>(stream, writer).IsError(), "the text parses");
  return out;
}

}  // namespace

int main(int argc, char** argv) {
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t sum = 0;
  for (int round = 0; round < 100 * scale; round++) {
    Buffer compact;
    rapidjson::Writer<Buffer> writer(compact);
    WriteValue(&rng, writer, 5);
    Buffer pretty = Rewrite<rapidjson::PrettyWriter<Buffer>>(compact);
    Buffer minified = Rewrite<rapidjson::Writer<Buffer>>(pretty);
    check(strcmp(compact.GetString(), minified.GetString()) == 0, "the round trip keeps the text");
    sum = mix_bytes(sum, pretty.GetString(), pretty.GetSize());
  }
  report("checksum", sum);
  return 0;
}
