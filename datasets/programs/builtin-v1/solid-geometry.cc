// Samples random trees of constructive solid geometry through virtual calls.
#include <algorithm>
#include <functional>
#include <memory>
#include <utility>

#include "harness.h"

namespace {

struct Point {
  int x, y, z;
  Point operator-(Point other) const { return {x - other.x, y - other.y, z - other.z}; }
};

class Solid {
 public:
  virtual ~Solid() = default;
  virtual bool Contains(Point p) const = 0;
  // No coordinate of a point of the solid is larger than this in magnitude.
  virtual int Reach() const = 0;
};

using SolidPtr = std::unique_ptr<const Solid>;

int MaxNorm(Point p) { return std::max({abs(p.x), abs(p.y), abs(p.z)}); }

class Ball final : public Solid {
 public:
  explicit Ball(int radius) : radius_(radius) {}
  bool Contains(Point p) const override {
    return p.x * p.x + p.y * p.y + p.z * p.z <= radius_ * radius_;
  }
  int Reach() const override { return radius_; }

 private:
  int radius_;
};

class Box final : public Solid {
 public:
  explicit Box(Point corner) : corner_(corner) {}
  bool Contains(Point p) const override {
    return abs(p.x) <= corner_.x && abs(p.y) <= corner_.y && abs(p.z) <= corner_.z;
  }
  int Reach() const override { return MaxNorm(corner_); }

 private:
  Point corner_;
};

// A solid turned about the main diagonal and then shifted.
class Moved final : public Solid {
 public:
  Moved(SolidPtr inner, Point offset) : inner_(std::move(inner)), offset_(offset) {}
  bool Contains(Point p) const override {
    Point local = p - offset_;
    return inner_->Contains({local.y, local.z, local.x});
  }
  int Reach() const override { return inner_->Reach() + MaxNorm(offset_); }

 private:
  SolidPtr inner_;
  Point offset_;
};

template <typename Rule>
class Combined final : public Solid {
 public:
  Combined(SolidPtr a, SolidPtr b) : a_(std::move(a)), b_(std::move(b)) {}
  bool Contains(Point p) const override { return Rule()(a_->Contains(p), b_->Contains(p)); }
  int Reach() const override { return std::max(a_->Reach(), b_->Reach()); }

 private:
  SolidPtr a_, b_;
};

using Union = Combined<std::logical_or<>>;
using Intersection = Combined<std::logical_and<>>;
using Difference = Combined<std::greater<>>;

Point RandomPoint(Rng* rng, int low, int high) {
  auto coordinate = [&] { return low + rng_below(rng, high - low + 1); };
  return {coordinate(), coordinate(), coordinate()};
}

SolidPtr RandomSolid(Rng* rng, int depth) {
  if (depth == 0) {
    if (rng_below(rng, 2) == 0) return std::make_unique<Ball>(30 + rng_below(rng, 70));
    return std::make_unique<Box>(RandomPoint(rng, 20, 90));
  }
  SolidPtr a = RandomSolid(rng, depth - 1);
  Point offset = RandomPoint(rng, -30, 30);
  SolidPtr b = std::make_unique<Moved>(RandomSolid(rng, depth - 1), offset);
  switch (rng_below(rng, 4)) {
    case 0:
      return std::make_unique<Intersection>(std::move(a), std::move(b));
    case 1:
      return std::make_unique<Difference>(std::move(a), std::move(b));
    default:
      return std::make_unique<Union>(std::move(a), std::move(b));
  }
}

}  // namespace

int main(int argc, char** argv) {
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t inside = 0;
  uint64_t sum = 0;
  for (int scene = 0; scene < 10 * scale; scene++) {
    SolidPtr solid = RandomSolid(&rng, 4);
    int reach = solid->Reach();
    for (int sample = 0; sample < 1000; sample++) {
      Point p = RandomPoint(&rng, -140, 140);
      if (!solid->Contains(p)) continue;
      check(MaxNorm(p) <= reach, "the solid is within its reach");
      inside++;
      sum = mix(sum, sample);
    }
  }
  report("inside", inside);
  report("checksum", sum);
  return 0;
}
