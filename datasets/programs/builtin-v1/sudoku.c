// Solves generated sudokus by backtracking on the cell with the fewest candidates.
#include "harness.h"

enum { kCells = 81, kAllDigits = 0x1ff };

// A digit is a mask with one bit set, and an empty cell is zero.
typedef struct {
  uint16_t cells[kCells];
  uint16_t rows[9], columns[9], boxes[9];
} Board;

static uint64_t guesses;

static int box_of(int cell) { return cell / 27 * 3 + cell % 9 / 3; }

static void toggle(Board* board, int cell, int digit) {
  board->cells[cell] ^= digit;
  board->rows[cell / 9] ^= digit;
  board->columns[cell % 9] ^= digit;
  board->boxes[box_of(cell)] ^= digit;
}

static int candidates(const Board* board, int cell) {
  int taken = board->rows[cell / 9] | board->columns[cell % 9] | board->boxes[box_of(cell)];
  return kAllDigits & ~taken;
}

static int count_bits(int mask) {
  int count = 0;
  for (; mask != 0; mask &= mask - 1) count++;
  return count;
}

static int solve(Board* board) {
  int best = -1;
  int fewest = 10;
  for (int cell = 0; cell < kCells && fewest > 1; cell++) {
    if (board->cells[cell] != 0) continue;
    int count = count_bits(candidates(board, cell));
    if (count < fewest) {
      fewest = count;
      best = cell;
    }
  }
  if (best < 0) return 1;
  for (int left = candidates(board, best); left != 0; left &= left - 1) {
    guesses++;
    toggle(board, best, left & -left);
    if (solve(board)) return 1;
    toggle(board, best, left & -left);
  }
  return 0;
}

// Keeps about two fifths of a valid grid whose digits are shuffled.
static Board generate(Rng* rng) {
  int digits[9] = {0};
  for (int i = 0; i < 9; i++) {
    int j = rng_below(rng, i + 1);
    digits[i] = digits[j];
    digits[j] = 1 << i;
  }
  Board board = {0};
  for (int cell = 0; cell < kCells; cell++) {
    int row = cell / 9;
    if (rng_below(rng, 5) < 2) toggle(&board, cell, digits[(3 * row + row / 3 + cell) % 9]);
  }
  return board;
}

int main(int argc, char** argv) {
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  uint64_t sum = 0;
  for (int puzzle = 0; puzzle < 80 * scale; puzzle++) {
    Board board = generate(&rng);
    check(solve(&board), "the puzzle has a solution");
    for (int i = 0; i < 9; i++) {
      check((board.rows[i] & board.columns[i] & board.boxes[i]) == kAllDigits, "it is complete");
    }
    for (int cell = 0; cell < kCells; cell++) sum = mix(sum, board.cells[cell]);
  }
  report("guesses", guesses);
  report("checksum", sum);
  return 0;
}
