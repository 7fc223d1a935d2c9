// Builds a configuration, prints it as TOML and parses it back with toml++.
#include <toml++/toml.h>

#include <sstream>
#include <string>

#include "harness.h"

namespace {

toml::table RandomService(Rng* rng) {
  toml::array ports;
  for (int n = rng_below(rng, 6); n > 0; n--) ports.push_back(rng_below(rng, 65536));
  toml::table service;
  service.insert("ports", std::move(ports));
  service.insert("owner", "team\t\"" + std::to_string(rng_below(rng, 100)) + '"');
  service.insert("weight", rng_below(rng, 1000) / 16.0);
  service.insert("enabled", rng_below(rng, 2) == 0);
  service.insert("since", toml::date{2000 + rng_below(rng, 25), 3, 14});
  return service;
}

}  // namespace

int main(int argc, char** argv) {
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t sum = 0;
  for (int round = 0; round < 4 * scale; round++) {
    toml::table config;
    for (int i = 0; i < 50; i++) config.insert("service-" + std::to_string(i), RandomService(&rng));
    std::ostringstream out;
    out << config;
    std::string text = out.str();
    check(toml::parse(text) == config, "the round trip keeps the configuration");
    sum = mix_bytes(sum, text.data(), text.size());
  }
  report("checksum", sum);
  return 0;
}
