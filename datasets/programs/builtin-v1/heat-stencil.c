// Heat diffusion in an insulated three-dimensional box, by a seven-point stencil.
#include <math.h>

#include "harness.h"

// The outermost cells are ghosts that mirror their neighbours.
enum { kInner = 30, kSide = kInner + 2 };

typedef double Grid[kSide][kSide][kSide];

static void mirror_faces(Grid grid) {
  for (int i = 1; i <= kInner; i++) {
    for (int j = 1; j <= kInner; j++) {
      grid[0][i][j] = grid[1][i][j];
      grid[kInner + 1][i][j] = grid[kInner][i][j];
      grid[i][0][j] = grid[i][1][j];
      grid[i][kInner + 1][j] = grid[i][kInner][j];
      grid[i][j][0] = grid[i][j][1];
      grid[i][j][kInner + 1] = grid[i][j][kInner];
    }
  }
}

static void diffuse(Grid from, Grid to, double rate) {
  mirror_faces(from);
  for (int x = 1; x <= kInner; x++) {
    for (int y = 1; y <= kInner; y++) {
      for (int z = 1; z <= kInner; z++) {
        double around = from[x - 1][y][z] + from[x + 1][y][z] + from[x][y - 1][z] +
                        from[x][y + 1][z] + from[x][y][z - 1] + from[x][y][z + 1];
        to[x][y][z] = from[x][y][z] + rate * (around - 6 * from[x][y][z]);
      }
    }
  }
}

// Returns the total heat, and in `moment` its first moment along the diagonal.
static double measure(Grid grid, double* moment) {
  double total = 0;
  *moment = 0;
  for (int x = 1; x <= kInner; x++) {
    for (int y = 1; y <= kInner; y++) {
      for (int z = 1; z <= kInner; z++) {
        total += grid[x][y][z];
        *moment += grid[x][y][z] * (x + y + z);
      }
    }
  }
  return total;
}

int main(int argc, char** argv) {
  static Grid grid, scratch;
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  double added = 0;
  for (int step = 0; step < 30 * scale; step++) {
    int x = 1 + rng_below(&rng, kInner);
    int y = 1 + rng_below(&rng, kInner);
    double heat = 100 * rng_unit(&rng);
    grid[x][y][1] += heat;
    added += heat;
    diffuse(grid, scratch, 0.1);
    diffuse(scratch, grid, 0.15);
  }
  double moment;
  double total = measure(grid, &moment);
  check(fabs(total - added) < 1e-8 * added, "heat is conserved");
  printf("heat %.2f\ncentroid %.5f\ncorner %.5f\n", total, moment / total, grid[1][1][1]);
  return 0;
}
