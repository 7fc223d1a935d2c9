// Leapfrog integration of small star clusters under softened gravity.
#include <math.h>

#include "harness.h"

enum { kBodies = 48, kSteps = 100 };

static const double kSoftening = 0.05;
static const double kTimeStep = 0.004;

typedef struct {
  double x, y, z;
} Vector;

typedef struct {
  Vector position;
  Vector velocity;
  double mass;
} Body;

static Vector add_scaled(Vector a, Vector b, double factor) {
  return (Vector){a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z};
}

static double square(Vector v) { return v.x * v.x + v.y * v.y + v.z * v.z; }

static Vector random_vector(Rng* rng) {
  Vector v;
  v.x = rng_unit(rng) - 0.5;
  v.y = rng_unit(rng) - 0.5;
  v.z = rng_unit(rng) - 0.5;
  return v;
}

static void drift(Body* bodies, double time) {
  for (Body* a = bodies; a < bodies + kBodies; a++) {
    a->position = add_scaled(a->position, a->velocity, time);
  }
}

static void kick(Body* bodies, double time) {
  for (Body* a = bodies; a < bodies + kBodies; a++) {
    for (Body* b = bodies; b < a; b++) {
      Vector gap = add_scaled(b->position, a->position, -1);
      double squared = square(gap) + kSoftening;
      double pull = time / (squared * sqrt(squared));
      a->velocity = add_scaled(a->velocity, gap, pull * b->mass);
      b->velocity = add_scaled(b->velocity, gap, -pull * a->mass);
    }
  }
}

static double energy(const Body* bodies) {
  double total = 0;
  for (const Body* a = bodies; a < bodies + kBodies; a++) {
    total += a->mass * square(a->velocity) / 2;
    for (const Body* b = bodies; b < a; b++) {
      Vector gap = add_scaled(b->position, a->position, -1);
      total -= a->mass * b->mass / sqrt(square(gap) + kSoftening);
    }
  }
  return total;
}

int main(int argc, char** argv) {
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  double energies = 0;
  double inertia = 0;
  // Each cluster runs only briefly, because chaos would magnify differences in rounding.
  for (int cluster = 0; cluster < 3 * scale; cluster++) {
    Body bodies[kBodies];
    for (int i = 0; i < kBodies; i++) {
      bodies[i].position = random_vector(&rng);
      bodies[i].velocity = random_vector(&rng);
      bodies[i].mass = (0.5 + rng_unit(&rng)) / kBodies;
    }
    double before = energy(bodies);
    for (int step = 0; step < kSteps; step++) {
      drift(bodies, kTimeStep / 2);
      kick(bodies, kTimeStep);
      drift(bodies, kTimeStep / 2);
    }
    double after = energy(bodies);
    check(fabs(after - before) < 1e-3, "energy is conserved");
    energies += after;
    for (int i = 0; i < kBodies; i++) inertia += bodies[i].mass * square(bodies[i].position);
  }
  printf("energy %.5f\ninertia %.5f\n", energies, inertia);
  return 0;
}
