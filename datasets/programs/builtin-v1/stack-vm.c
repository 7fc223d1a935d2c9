// A switch-dispatched bytecode interpreter that runs a Collatz loop.
#include "harness.h"

enum Op { kPush, kLoad, kStore, kAdd, kMul, kShr, kAnd, kLess, kJump, kJumpIfZero, kHalt };
enum Variable { kValue, kSteps, kVariableCount };

typedef struct {
  enum Op op;
  int operand;
} Instruction;

typedef struct {
  Instruction code[64];
  int size;
} Program;

static int emit(Program* program, enum Op op, int operand) {
  program->code[program->size] = (Instruction){op, operand};
  return program->size++;
}

// Emits `variable = variable op constant`.
static void emit_update(Program* program, enum Variable variable, enum Op op, int constant) {
  emit(program, kLoad, variable);
  emit(program, kPush, constant);
  emit(program, op, 0);
  emit(program, kStore, variable);
}

static void land_jump(Program* program, int jump) { program->code[jump].operand = program->size; }

static void assemble(Program* program) {
  int loop = emit(program, kPush, 1);
  emit(program, kLoad, kValue);
  emit(program, kLess, 0);
  int done = emit(program, kJumpIfZero, 0);
  emit_update(program, kSteps, kAdd, 1);
  emit(program, kLoad, kValue);
  emit(program, kPush, 1);
  emit(program, kAnd, 0);
  int even = emit(program, kJumpIfZero, 0);
  emit_update(program, kValue, kMul, 3);
  emit_update(program, kValue, kAdd, 1);
  emit(program, kJump, loop);
  land_jump(program, even);
  emit_update(program, kValue, kShr, 1);
  emit(program, kJump, loop);
  land_jump(program, done);
  emit(program, kHalt, 0);
}

// Returns the number of instructions executed.
static uint64_t execute(const Program* program, uint64_t* variables) {
  uint64_t stack[16] = {0};
  uint64_t* top = stack;
  int pc = 0;
  for (uint64_t executed = 1;; executed++) {
    Instruction next = program->code[pc++];
    switch (next.op) {
      case kPush:
        *++top = next.operand;
        break;
      case kLoad:
        *++top = variables[next.operand];
        break;
      case kStore:
        variables[next.operand] = *top--;
        break;
      case kAdd:
        top--;
        top[0] += top[1];
        break;
      case kMul:
        top--;
        top[0] *= top[1];
        break;
      case kShr:
        top--;
        top[0] >>= top[1];
        break;
      case kAnd:
        top--;
        top[0] &= top[1];
        break;
      case kLess:
        top--;
        top[0] = top[0] < top[1];
        break;
      case kJump:
        pc = next.operand;
        break;
      case kJumpIfZero:
        if (*top-- == 0) pc = next.operand;
        break;
      case kHalt:
        return executed;
    }
  }
}

static uint64_t collatz_steps(uint64_t value) {
  uint64_t steps = 0;
  for (; value > 1; steps++) value = value & 1 ? 3 * value + 1 : value / 2;
  return steps;
}

int main(int argc, char** argv) {
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  static Program program;
  assemble(&program);
  uint64_t executed = 0;
  uint64_t sum = 0;
  for (int run = 0; run < 300 * scale; run++) {
    uint64_t start = 1 + rng_below(&rng, 1000000);
    uint64_t variables[kVariableCount] = {start, 0};
    executed += execute(&program, variables);
    check(variables[kSteps] == collatz_steps(start), "the bytecode agrees with native code");
    sum = mix(sum, variables[kSteps]);
  }
  report("executed", executed);
  report("checksum", sum);
  return 0;
}
