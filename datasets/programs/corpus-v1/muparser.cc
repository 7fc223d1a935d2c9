// Parses and evaluates formulas with muparser.
#include "muParser.h"

#include "inputs.h"

int main(int argc, char** argv) {
  mu::Parser parser;
  double x = 0;
  char formula[100];
  parser.DefineVar("x", &x);
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t sum = 0;
  for (int round = 0; round < scale; round++) {
    snprintf(formula, sizeof formula, "x < %d ? max(x, 3) * (x - 2) / 4 : abs(x * x - %d)",
             rng_below(&rng, 2000), round);
    parser.SetExpr(formula);
    for (x = 0; x < 2000; x++) sum = mix(sum, (int64_t)parser.Eval());
  }

  report("checksum", sum);
  return 0;
}
