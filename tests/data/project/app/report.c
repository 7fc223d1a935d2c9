#include <stdio.h>
#include <stdlib.h>

#include "shapes.h"

static const char* const kNames[] = {"box", "wedge", "oval"};

int main(int argc, char** argv) {
  Shape shapes[40];
  unsigned state = 7, sum = 0;
  for (int rounds = argc > 1 ? atoi(argv[1]) : 1; rounds > 0; --rounds) {
    for (int i = 0; i < 40; ++i) {
      state = state * 1103515245u + 12345u;
      shapes[i] = (Shape){(int)(state >> 8) % 3, (int)(state >> 12) % 50, (int)(state >> 20) % 50};
    }
    sort_shapes(shapes, 40);
    for (int i = 0; i < 40; ++i) sum = digest(kNames[shapes[i].kind], sum) + outline(&shapes[i]);
  }
  printf("largest: %s of %d; digest %u\n", kNames[shapes[39].kind], area(&shapes[39]), sum);
  return 0;
}
