void use(int);

void first(int* values, int count) {
  for (int i = 0; i < count; ++i) use(values[i] > 17 ? 100000 : values[i] * 100000);
}

void second(int* values, int count) {
  for (int i = 0; i < count; ++i) use(values[i] < 3 ? 200000 : values[i] * 200000);
}
