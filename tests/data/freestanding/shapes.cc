// All that functions can share in an object file. It includes nothing, so that any target takes it.

struct Trouble {
  int code;
};
struct Worse : Trouble {};
void report(const char* text, double value);
void release(void* thing);
int next();

struct Guard {
  explicit Guard(void* thing);
  virtual ~Guard();
  virtual int weight() const { return 3; }
  void* thing;
};
Guard::Guard(void* held) : thing(held) {}
Guard::~Guard() { release(thing); }

template <typename T>
__attribute__((noinline)) T blend(const T* items, int count) {
  T sum = T(0.25);
  for (int i = 0; i < count; ++i) sum = sum * T(1.5) + (items[i] < 0 ? -items[i] : items[i]);
  return sum;
}

typedef float Four __attribute__((vector_size(16)));
typedef int Sixteen __attribute__((vector_size(64)));
Four scale(Four x) { return x * Four{1.5f, 2.5f, 3.5f, 4.5f} + Four{1, 1, 1, 1}; }
void shift(Sixteen* x) { *x += Sixteen{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}; }
long double precise(long double x) { return x * 1.1L + 0.3L; }
double means(const float* a, const double* b, const int* c) {
  return blend(a, 7) * 1.5 + blend(b, next()) * 3.25 + blend(c, 9);
}

int catches(int x) {
  Guard guard(&x);
  try {
    if (next() > x) throw Worse{{x}};
    return next();
  } catch (const Worse& worse) {
    report("worse", worse.code);
  } catch (int number) {
    report("a number", number);
  }
  return guard.weight();
}
inline __attribute__((noinline)) int catches_too() {
  try {
    return next();
  } catch (const Trouble& trouble) {
    return trouble.code;
  } catch (int) {
    return -1;
  } catch (...) {
    throw;
  }
}
int never_throws() noexcept { return catches_too() + next(); }

static int counters[5];
static int calls;
__attribute__((noinline)) static int choose(int x) {
  switch (x) {  // NOLINT(*-default-case)
    case 0:
      report("zero", 0.5);
      break;
    case 1:
      return next();
    case 2:
      ++calls;
      break;
    case 3:
      report("three", 1.5);
      return 4;
    case 4:
      counters[next() & 3] += x;
      break;
    case 5:
      release(counters);
      break;
    case 7:
      report("zero", 7);
      return calls;
  }
  return counters[4]++;
}
int jumps(int x) { return choose(x + 1); }
int jumps_too(int x) { return x > 9 ? next() : choose(x); }
const char* name(int x) {
  switch (x) {  // NOLINT(*-default-case)
    case 0:
      return "none";
    case 1:
      return "one";
    case 2:
      return "worse";
    case 3:
      return "three";
  }
  return "many";
}

int interpret(const unsigned char* code) {
  static void* const table[] = {&&add, &&twice, &&stop};
  int value = 0;
  goto* table[*code++];
add:
  value += next();
  goto* table[*code++];
twice:
  value *= 2;
  goto* table[*code++];
stop:
  return value;
}

__attribute__((section(".fast"))) int quick(int x) { return x * next(); }
__attribute__((section(".fast"))) int quicker(int x) { return quick(x - 1); }
__attribute__((cold)) void rarely() { report("rare", 2.75); }
int (*const handlers[])(int) = {jumps, quick, catches};
int dispatch(int x) { return handlers[x](x); }
int started = next();  // NOLINT(*-static-initialization)
