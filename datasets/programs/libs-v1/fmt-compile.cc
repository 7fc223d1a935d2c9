// Writes log lines with format strings that {fmt} parses at compile time.
#include <fmt/compile.h>

#include <string_view>

#include "harness.h"

int main(int argc, char** argv) {
  static constexpr std::string_view kMethods[] = {"GET", "PUT", "DELETE"};
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t sum = 0;
  for (int row = 0; row < 10000 * scale; row++) {
    uint32_t request = rng_next(&rng);
    int second = rng_below(&rng, 86400);
    std::string_view method = kMethods[rng_below(&rng, 3)];
    char line[96];
    char* end = fmt::format_to(line, FMT_COMPILE("{:08x} {:02}:{:02}:{:02} {:<6} {}\n"), request,
                               second / 3600, second / 60 % 60, second % 60, method, row);
    *end = '\0';
    check(strtoul(line, nullptr, 16) == request, "the request reads back");
    sum = mix_bytes(sum, line, end - line);
  }
  report("checksum", sum);
  return 0;
}
