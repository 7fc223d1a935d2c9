#include "shapes.h"

int area(const Shape* shape) {
  switch (shape->kind) {
    case 0:
      return shape->width * shape->height;
    case 1:
      return shape->width * shape->height / 2;
    case 2:
      return shape->width * shape->height * 355 / 452;
    default:
      return 0;
  }
}

int outline(const Shape* shape) {
  int root = 0, square = shape->width * shape->width + shape->height * shape->height;
  while ((root + 1) * (root + 1) <= square) ++root;
  if (shape->kind == 1) return shape->width + shape->height + root;
  if (shape->kind == 2) return (shape->width + shape->height) * 355 / 226;
  return 2 * (shape->width + shape->height);
}

void sort_shapes(Shape* shapes, int count) {
  for (int gap = count / 2; gap > 0; gap /= 2) {
    for (int i = gap; i < count; ++i) {
      const Shape moved = shapes[i];
      int at = i;
      for (; at >= gap && area(&shapes[at - gap]) > area(&moved); at -= gap)
        shapes[at] = shapes[at - gap];
      shapes[at] = moved;
    }
  }
}

int never_called(const Shape* shapes, int count) {
  int total = 0;
  for (int i = 0; i < count; ++i) total += area(&shapes[i]) * outline(&shapes[count - 1 - i]);
  return total;
}
