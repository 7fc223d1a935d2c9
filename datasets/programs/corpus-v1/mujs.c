// Runs a script with MuJS.
#include "mujs.h"

#include "inputs.h"

static const char kScript[] =
    "function work(n) { var seen = {}, list = [], sum = 0;"
    "for (var i = 0; i < 300; i++) { list.push((i * n) % 97); seen[\"k\" + list[i]] = i; }"
    "list.sort(function (a, b) { return a - b; });"
    "for (var key in seen) sum += seen[key] + key.replace(/[0-4]+/, \"\").length;"
    "return sum + JSON.parse(JSON.stringify(list))[150]; }";

int main(int argc, char** argv) {
  js_State* state = js_newstate(NULL, NULL, 0);
  check(js_dostring(state, kScript) == 0, "it compiles");
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t sum = 0;
  for (int round = 0; round < scale; round++) {
    js_getglobal(state, "work");
    js_pushnull(state);
    js_pushnumber(state, rng_below(&rng, 1000));
    check(js_pcall(state, 1) == 0, "it runs");
    sum = mix(sum, js_toint32(state, -1));
    js_pop(state, 1);
  }
  js_freestate(state);
  report("checksum", sum);
  return 0;
}
