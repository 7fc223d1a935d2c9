// Throws through destructors, virtual calls and templates whose instances are alike.

#include <cstdio>

namespace {

struct Trace {
  ~Trace() { std::printf("~%d ", depth); }
  int depth;
};

struct Failure {
  virtual ~Failure() = default;
  virtual int Code() const { return 1; }
};

struct Overflow : Failure {
  explicit Overflow(int amount) : amount(amount) {}
  int Code() const override { return amount; }
  int amount;
};

template <typename T>
T Sum(const T* values, int count, T limit) {
  const Trace trace{count};
  if (count == 0) return 0;
  const T total = values[0] + Sum(values + 1, count - 1, limit);
  if (total > limit) throw Overflow(static_cast<int>(total));
  if (total == 13) throw Failure();
  return total;
}

template <typename T>
int Attempt(T limit) {
  const T values[] = {5, 8, 9, 4, 3};
  try {
    try {
      return static_cast<int>(Sum(values, 5, limit) + Sum(values, 4, limit));
    } catch (const Overflow& overflow) {
      if (overflow.Code() < 10) throw;
      return -overflow.Code();
    }
  } catch (const Failure& failure) {
    return 100 + failure.Code();
  }
}

}  // namespace

int main(int argc, char** /*argv*/) {
  for (int limit = 3 + argc; limit < 40; limit += 11) {
    std::printf("%d %d %d\n", Attempt<long>(limit), Attempt<long long>(limit), Attempt<int>(limit));
  }
}
