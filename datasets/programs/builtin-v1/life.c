// Conway's Life on a torus, 64 cells at a time with bit-sliced adders.
#include <string.h>

#include "harness.h"

enum { kRows = 64, kGenerations = 400 };

typedef struct {
  uint64_t rows[kRows];
} World;

// One counter for each bit position. `many` is set once a count has reached four.
typedef struct {
  uint64_t ones, twos, many;
} Counters;

static void add(Counters* counters, uint64_t cells) {
  uint64_t carry = counters->ones & cells;
  counters->ones ^= cells;
  counters->many |= counters->twos & carry;
  counters->twos ^= carry;
}

static World step(const World* world) {
  World next;
  for (int y = 0; y < kRows; y++) {
    Counters around = {0, 0, 0};
    for (int dy = -1; dy <= 1; dy++) {
      uint64_t row = world->rows[(y + dy + kRows) % kRows];
      add(&around, row << 1 | row >> 63);
      add(&around, row >> 1 | row << 63);
      if (dy != 0) add(&around, row);
    }
    next.rows[y] = around.twos & ~around.many & (around.ones | world->rows[y]);
  }
  return next;
}

static int is_alive(const World* world, int x, int y) {
  return world->rows[(y + kRows) % kRows] >> (x & 63) & 1;
}

static World step_cell_by_cell(const World* world) {
  World next = {{0}};
  for (int y = 0; y < kRows; y++) {
    for (int x = 0; x < 64; x++) {
      int block = 0;
      for (int i = 0; i < 9; i++) block += is_alive(world, x + i % 3 - 1, y + i / 3 - 1);
      if (block == 3 || (block == 4 && is_alive(world, x, y))) next.rows[y] |= (uint64_t)1 << x;
    }
  }
  return next;
}

int main(int argc, char** argv) {
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t population = 0;
  uint64_t sum = 0;
  for (int soup = 0; soup < 10 * scale; soup++) {
    World world;
    for (int y = 0; y < kRows; y++) world.rows[y] = mix(0, rng_next(&rng));
    for (int generation = 1; generation < kGenerations; generation++) world = step(&world);
    World expected = step_cell_by_cell(&world);
    world = step(&world);
    check(memcmp(&world, &expected, sizeof world) == 0, "the plain rule agrees");
    for (int y = 0; y < kRows; y++) {
      for (uint64_t row = world.rows[y]; row != 0; row &= row - 1) population++;
      sum = mix(sum, world.rows[y]);
    }
  }
  report("population", population);
  report("checksum", sum);
  return 0;
}
