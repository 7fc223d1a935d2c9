// Peels point sets into convex layers with the monotone chain algorithm and the C library's sort.
#include "harness.h"

enum { kPoints = 1200 };

typedef struct {
  int x, y;
  int on_hull;
} Point;

static int compare_points(const void* left, const void* right) {
  const Point* a = left;
  const Point* b = right;
  return a->x != b->x ? a->x - b->x : a->y - b->y;
}

// Twice the signed area of a triangle: positive if its corners are anticlockwise.
static int64_t turn(const Point* a, const Point* b, const Point* c) {
  return (int64_t)(b->x - a->x) * (c->y - a->y) - (int64_t)(b->y - a->y) * (c->x - a->x);
}

static int extend_chain(Point** hull, int size, int base, Point* point) {
  while (size >= base + 2 && turn(hull[size - 2], hull[size - 1], point) <= 0) size--;
  hull[size] = point;
  return size + 1;
}

// The points must be sorted. Returns the number of corners, and repeats the first after them.
static int find_hull(Point* points, int count, Point** hull) {
  int size = 0;
  for (int i = 0; i < count; i++) size = extend_chain(hull, size, 0, &points[i]);
  int base = size - 1;
  for (int i = count - 2; i >= 0; i--) size = extend_chain(hull, size, base, &points[i]);
  return size - 1;
}

static int remove_hull(Point* points, int count) {
  int kept = 0;
  for (int i = 0; i < count; i++) {
    if (!points[i].on_hull) points[kept++] = points[i];
  }
  return kept;
}

int main(int argc, char** argv) {
  static Point points[kPoints];
  static Point* hull[2 * kPoints];
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t layers = 0;
  uint64_t sum = 0;
  for (int round = 0; round < 2 * scale; round++) {
    for (int i = 0; i < kPoints; i++) {
      points[i].x = rng_below(&rng, 1000000);
      points[i].y = rng_below(&rng, 1000000);
      points[i].on_hull = 0;
    }
    qsort(points, kPoints, sizeof *points, compare_points);
    int64_t outer_area = INT64_MAX;
    for (int count = kPoints; count >= 3; count = remove_hull(points, count)) {
      int corners = find_hull(points, count, hull);
      int64_t area = 0;
      for (int i = 0; i < corners; i++) {
        check(turn(hull[i], hull[i + 1], &points[count / 2]) >= 0, "the hull holds the median");
        area += turn(hull[0], hull[i], hull[i + 1]);
        hull[i]->on_hull = 1;
      }
      check(area <= outer_area, "the layers shrink");
      outer_area = area;
      layers++;
      sum = mix(sum, area);
    }
  }
  report("layers", layers);
  report("checksum", sum);
  return 0;
}
