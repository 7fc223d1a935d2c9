// Formats integers, floating-point numbers and padded strings with {fmt}.
#include <fmt/format.h>

#include <iterator>
#include <string>

#include "harness.h"

int main(int argc, char** argv) {
  static const char* const kWords[] = {"north", "east", "south-west", "tab\there"};
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t bytes = 0;
  uint64_t sum = 0;
  for (int row = 0; row < 1500 * scale; row++) {
    uint32_t bits = rng_next(&rng);
    int number = rng_below(&rng, 2000000) - 1000000;
    double real = number / (1.0 + rng_below(&rng, 999));
    const char* word = kWords[rng_below(&rng, 4)];
    int width = rng_below(&rng, 20);

    fmt::memory_buffer line;
    auto out = std::back_inserter(line);
    fmt::format_to(out, "{:+9d} {:#010x} {:b} ", number, bits, bits & 0xfff);
    fmt::format_to(out, "{:.3f} {:12.5e} {:g} ", real, real, static_cast<float>(real));
    fmt::format_to(out, "{:*^{}} {:?} {}\n", word, width, word, number > 0);
    bytes += line.size();
    sum = mix_bytes(sum, line.data(), line.size());

    std::string shortest = fmt::format("{}", real);
    check(strtod(shortest.c_str(), nullptr) == real, "the shortest form reads back");
  }
  report("bytes", bytes);
  report("checksum", sum);
  return 0;
}
