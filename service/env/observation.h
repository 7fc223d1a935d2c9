#ifndef OPTGYM_SERVICE_ENV_OBSERVATION_H_
#define OPTGYM_SERVICE_ENV_OBSERVATION_H_

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "service/env/build_plan.h"

namespace optgym {

// These mirror the messages of the same names in gym.proto, which documents their fields.

struct Data {
  std::string bytes;
};

template <typename T>
struct Array {
  std::vector<int32_t> shape;
  std::vector<T> values;

  // A one-dimensional array.
  static Array Of(std::vector<T> values) {
    return {{static_cast<int32_t>(values.size())}, std::move(values)};
  }
};
using Ints = Array<int64_t>;
using Floats = Array<double>;

struct Graph {
  int32_t num_nodes = 0;
  Ints edge_index;
  std::map<std::string, Ints> nodes;
  std::map<std::string, Ints> edges;
  std::vector<std::string> names;
};

using Observation =
    std::variant<int64_t, double, std::string, Data, Ints, Floats, Graph, BuildPlan>;

// The alternatives of Observation, in order. Only an internal observation can be a plan.
enum class ObservationType : uint8_t {
  kInteger,
  kReal,
  kText,
  kData,
  kInts,
  kFloats,
  kGraph,
  kPlan
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_ENV_OBSERVATION_H_
