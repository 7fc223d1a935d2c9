/* A small project for the tests of `optgym optimize`. Each of its build systems makes the static
   library `shapes` and the program `report`. */
#ifndef SHAPES_H
#define SHAPES_H

typedef struct {
  int kind, width, height;
} Shape;

int area(const Shape* shape);
int outline(const Shape* shape);
void sort_shapes(Shape* shapes, int count);
int never_called(const Shape* shapes, int count);
unsigned digest(const char* text, unsigned start);

#endif
