#ifndef OPTGYM_CLIENT_CC_MOVE_H_
#define OPTGYM_CLIENT_CC_MOVE_H_

#include <cstdint>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "service/env/spaces.h"

namespace optgym {

// One action of a searched episode. It is a plain value.
struct Move {
  bool is_plain() const { return functions.empty() && settings.empty(); }
  bool operator==(const Move&) const = default;

  // A pipeline where the environment takes those, and elsewhere an index or a name. Empty if the
  // move has only settings.
  std::string action;
  std::vector<std::string> functions;  // Empty for all.
  Options settings;
};
using Moves = std::vector<Move>;

Moves PlainMoves(const std::vector<std::string>& actions);

// A plain move is a string, and any other an object with the fields of the API's Action.
nlohmann::ordered_json MovesAsJson(const Moves& moves);
// Throws as the JSON library does.
Moves MovesFromJson(const nlohmann::json& list);

// The observation FunctionDigests by name, for the functions that have a body.
using Digests = std::map<std::string, int64_t>;

// `names` has a line for each of `values`.
Digests DigestsByName(std::string_view names, const std::vector<int64_t>& values);

// Those of `all` that `moves` name.
Digests DigestsNamedBy(const Moves& moves, const Digests& all);

// `moves` without their choices for each function of `then` that is not the same `now`.
Moves WithoutChanged(Moves moves, const Digests& then, const Digests& now);

}  // namespace optgym

#endif  // OPTGYM_CLIENT_CC_MOVE_H_
