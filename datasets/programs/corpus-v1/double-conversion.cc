// Prints and reads floating-point numbers with double-conversion.
#include "double-conversion/double-conversion.h"

#include "inputs.h"

using double_conversion::DoubleToStringConverter;
using double_conversion::StringToDoubleConverter;

int main(int argc, char** argv) {
  const StringToDoubleConverter reader(0, 0, 0, "inf", "nan");
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t sum = 0;
  for (int round = 0; round < scale; round++) {
    for (int i = 0; i < 1000; i++) {
      const double number = rng_unit(&rng) * (1 + rng_below(&rng, 1000000));
      char text[64];
      int used = 0;
      double_conversion::StringBuilder builder(text, sizeof text);
      DoubleToStringConverter::EcmaScriptConverter().ToShortest(number, &builder);
      const int size = builder.position();
      check(reader.StringToDouble(builder.Finalize(), size, &used) == number,
            "the round trip keeps the number");
      sum = mix(sum, size);
    }
  }

  report("checksum", sum);
  return 0;
}
