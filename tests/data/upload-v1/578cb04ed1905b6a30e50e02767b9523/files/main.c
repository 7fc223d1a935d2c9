#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  if (N != 2 || argc != 2 || *argv[1] != '3' || getchar() != '4') abort();
  printf("%f\n", cbrt(getc(fopen("input.txt", "r"))));
}
