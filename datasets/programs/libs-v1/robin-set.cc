// Breadth-first search of the eight puzzle, with boards as strings in a tsl::robin_set.
#include <tsl/robin_set.h>

#include <string>
#include <utility>
#include <vector>

#include "harness.h"

namespace {

// Returns the number of boards within `moves` of `start`.
size_t Explore(const std::string& start, int moves) {
  tsl::robin_set<std::string> seen = {start};
  std::vector<std::string> frontier = {start};
  for (; moves > 0; moves--) {
    std::vector<std::string> next;
    for (std::string& board : frontier) {
      int gap = static_cast<int>(board.find(' '));
      for (int tile = 0; tile < 9; tile++) {
        if (abs(tile / 3 - gap / 3) + abs(tile % 3 - gap % 3) != 1) continue;
        std::swap(board[gap], board[tile]);
        if (seen.insert(board).second) next.push_back(board);
        std::swap(board[gap], board[tile]);
      }
      check(seen.contains(board), "a visited board stays in the set");
    }
    frontier = std::move(next);
  }
  return seen.size();
}

}  // namespace

int main(int argc, char** argv) {
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  std::string board = "12345678 ";
  uint64_t sum = 0;
  for (int round = 0; round < 2 * scale; round++) {
    for (int i = 1; i < 9; i++) std::swap(board[i], board[rng_below(&rng, i + 1)]);
    sum = mix(sum, Explore(board, 14));
  }
  report("checksum", sum);
  return 0;
}
