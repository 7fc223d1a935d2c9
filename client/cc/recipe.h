#ifndef OPTGYM_CLIENT_CC_RECIPE_H_
#define OPTGYM_CLIENT_CC_RECIPE_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/cc/move.h"

namespace optgym {

// A trained policy for size, such as the shipped `size`. docs/goals.md defines its file. It is a
// plain value.
struct SizeRecipe {
  using Matrix = std::vector<std::vector<double>>;
  // Whether each knob is on.
  using Alternative = std::vector<bool>;

  // What it has for one family of targets.
  struct Target {
    std::vector<std::string> starts;  // Of their triples.
    Options settings;                 // For the whole file.
    std::vector<double> biases;       // For the rows of `first`, and then those of `last`.
  };

  // Whether `text` is meant to be such a file.
  static bool IsOne(std::string_view text);
  static Result<SizeRecipe> Parse(std::string_view text);

  // Null if it has nothing for that triple.
  const Target* For(std::string_view triple) const;

  // What to try on a function. `counts` has its rows of the `observations`, and one number for each
  // column of `first`.
  std::vector<Alternative> AlternativesFor(const Target& target,
                                           std::span<const int64_t> counts) const;

  std::string inliner;  // An ONNX policy for llvm-inlining.
  Moves knobs;
  std::vector<std::string> observations;
  std::vector<Target> targets;
  Matrix first;  // The two layers of the network that chooses knobs.
  Matrix last;
};

}  // namespace optgym

#endif  // OPTGYM_CLIENT_CC_RECIPE_H_
