// Parses generated command lines and lays out the help text with cxxopts.
#include <cstdint>  // cxxopts.hpp needs this and does not include it.
#include <cxxopts.hpp>
#include <string>
#include <vector>

#include "harness.h"

namespace {

cxxopts::Options MakeOptions() {
  cxxopts::Options options("pack", "Packs files into an archive");
  auto add = options.add_options();
  add("l,level", "How hard to compress", cxxopts::value<int>()->default_value("6"));
  add("o,output", "Where to write the archive", cxxopts::value<std::string>());
  add("v,verbose", "List each file as it is packed, together with its size before and after");
  add("blocks", "Block sizes to try", cxxopts::value<std::vector<int>>());
  return options;
}

}  // namespace

int main(int argc, char** argv) {
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t rejected = 0;
  uint64_t sum = 0;
  for (int round = 0; round < 50 * scale; round++) {
    cxxopts::Options options = MakeOptions();
    int level = rng_below(&rng, 10);
    std::string level_text = level == 0 ? "fast" : std::to_string(level);
    std::string output = "--output=archive" + std::to_string(rng_next(&rng));
    std::string blocks = "--blocks=0x40," + std::to_string(rng_below(&rng, 9000));
    const char* words[] = {"pack", "-vl", level_text.c_str(), output.c_str(), blocks.c_str()};
    try {
      cxxopts::ParseResult result = options.parse(5, words);
      check(result["level"].as<int>() == level && result["verbose"].as<bool>(), "it reads back");
      for (int block : result["blocks"].as<std::vector<int>>()) sum = mix(sum, block);
      const auto& path = result["output"].as<std::string>();
      sum = mix_bytes(sum, path.data(), path.size());
    } catch (const cxxopts::exceptions::parsing&) {
      check(level == 0, "only a bad level is rejected");
      rejected++;
      std::string help = options.help();
      sum = mix_bytes(sum, help.data(), help.size());
    }
  }
  report("rejected", rejected);
  report("checksum", sum);
  return 0;
}
