#include "service/backends/loops/model/rules.h"

#include <algorithm>
#include <format>

namespace optgym::loops {
namespace {

using enum Loop::Kind;

// These keep a compilation to seconds.
constexpr double kMostStatements = 1000;
constexpr double kMostScalarStatements = 256;  // LLVM unrolls and vectorises those further.
constexpr double kMostTileCopies = 32;         // MLIR's time grows faster than their square.
constexpr int64_t kMostPacked = 1 << 18;       // Floats. A loop nest has them on its stack.

Status CheckLoops(const Nest& nest, const Machine& machine) {
  int threaded = 0;
  uint32_t packed = 0;
  for (size_t i = 0; i < nest.size(); ++i) {
    const Nest::Level& level = nest[i];
    if (level.step > level.span()) {
      return Illegal(std::format("loop {} has a step of {}, but only {} of its axis is left", i,
                                 level.step, level.span()));
    }
    if ((packed & level.packs) != 0) return Illegal("an input can be packed only once");
    packed |= level.packs;
    if (level.kind != kThreaded) continue;
    if (machine.threads == 1) return Illegal("the option `threads` is 1");
    if (nest.reduces(i)) return Illegal("threads can't share a sum; choose another loop");
    if (++threaded > 1) return Illegal("only one loop can have threads");
  }
  const double most =
      nest.levels().back().kind == kVector ? kMostStatements : kMostScalarStatements;
  if (nest.Statements(machine.lanes) <= most) return {};
  return Illegal(std::format(
      "the body would be written out over {} times; tile it first, or unroll less", most));
}

Status CheckPacks(const Nest& nest, Rules::Style style) {
  int64_t elements = 0;
  for (size_t i = 0; i < nest.size(); ++i) {
    for (size_t input = 0; input < nest.kernel().inputs.size(); ++input) {
      if (!nest[i].Packs(input)) continue;
      const Operand& operand = nest.kernel().inputs[input];
      const int64_t count = style == Rules::Style::kNest
                                ? nest.PackedAt(i + 1, operand)
                                : Operand{.shape = nest.ShapeAt(i + 1, operand)}.elements();
      if (count == 1) return Illegal("there is only one element of " + operand.name + " to pack");
      elements += count;
    }
  }
  return elements <= kMostPacked ? Status() : Illegal("packed inputs may take at most 1 MB");
}

Status CheckForNest(const Nest& nest) {
  for (const Nest::Level& level : nest.levels()) {
    if (level.kind != kVector) continue;
    if (&level != &nest.levels().back()) return Illegal("only the innermost loop can be a vector");
    if (level.span() > kWidestVector)
      return Illegal(
          std::format("a vector has at most {} elements; split the loop", kWidestVector));
  }
  return {};
}

// MLIR vectorises an operation only if each subscript is one axis.
Status CheckSubscripts(const Kernel& kernel, const std::vector<int64_t>& tile) {
  for (const Operand& input : kernel.inputs) {
    for (const std::vector<int64_t>& factors : input.subscripts) {
      int64_t moves = 0;
      for (size_t axis = 0; axis < tile.size(); ++axis) {
        moves += tile[axis] > 1 ? factors[axis] : 0;
        if (moves > 1) {
          return Illegal(
              std::format("a window or a stride on {} can't be vectorised; first tile {} by 1",
                          input.name, kernel.axes[axis].name));
        }
      }
    }
  }
  return {};
}

// Whatever needs a fixed size makes the loops around it peel.
Status SettleForMlir(const Nest& nest, Schedule& schedule) {
  bool fixed = schedule.vectorised;
  double copies = 1;
  for (size_t i = schedule.loops.size(); i-- > 0;) {
    Loop& loop = schedule.loops[i];
    if (loop.kind == kVector) return Illegal("MLIR vectorises the whole tile; write `vectorise`");
    if (loop.kind == kThreaded && (i > 0 || nest[i].partial || schedule.fused)) {
      return Illegal(
          "only the outermost loop can have threads, if its step divides its axis and nothing is "
          "fused");
    }
    fixed |= loop.packs != 0 || loop.kind == kUnrolled;
    loop.peeled = nest[i].partial && (loop.peeled || fixed);
    const int64_t unrolled = loop.kind == kUnrolled ? nest[i].trips() : 1;
    copies *= static_cast<double>(loop.peeled ? 2 * unrolled : unrolled);
  }
  if (copies > kMostTileCopies)
    return Illegal(std::format("unrolling and peeling would write the tile out over {} times",
                               kMostTileCopies));
  if (!schedule.vectorised) return {};
  const std::vector<int64_t> tile = nest.TileAt(schedule.loops.size());
  if (std::ranges::max(tile) > kWidestVector)
    return Illegal(
        std::format("a vector has at most {} elements a side; tile it first", kWidestVector));
  return CheckSubscripts(nest.kernel(), tile);
}

}  // namespace

size_t Rules::FusedLoops(const Schedule& schedule) const {
  size_t count = 0;
  for (const Loop& loop : schedule.loops) {
    if (!can_fuse || kernel.axes[loop.axis].reduces) break;
    ++count;
    if (loop.packs != 0) break;
  }
  return count;
}

Result<Schedule> Rules::Settle(Schedule schedule) const {
  const Error too_deep = Illegal(std::format("a nest has at most {} loops", kMostLoops));
  if (schedule.loops.size() > kMostLoops) return too_deep;
  const Nest nest(kernel, schedule);
  if (nest.size() > kMostLoops) return too_deep;
  OPTGYM_TRY(CheckLoops(nest, machine));
  OPTGYM_TRY(CheckPacks(nest, style));
  if (style == Style::kMlir) {
    if (schedule.fused && FusedLoops(schedule) == 0)
      return Illegal(
          can_fuse ? "there is no outer loop to fuse into; first tile an axis that is not summed"
                   : "this kernel has nothing to fuse");
    OPTGYM_TRY(SettleForMlir(nest, schedule));
    return schedule;
  }
  if (schedule.fused || schedule.vectorised)
    return Illegal("`fuse` and `vectorise` are for MLIR; here a v marks the innermost loop");
  OPTGYM_TRY(CheckForNest(nest));
  schedule.loops.assign(nest.levels().begin(), nest.levels().end());
  for (Loop& loop : schedule.loops) loop.peeled = false;  // All of them are.
  return schedule;
}

}  // namespace optgym::loops
