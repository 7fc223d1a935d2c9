#include "service/env/blank.h"

#include <algorithm>

namespace optgym {
namespace {

template <typename T>
Array<T> Zeros(std::vector<int32_t> shape) {
  size_t size = 1;
  for (int32_t& length : shape) size *= length = std::max(length, 0);
  return {std::move(shape), std::vector<T>(size)};
}

}  // namespace

std::optional<Observation> Blank(const std::vector<ObservationSpec>& specs, std::string_view name) {
  const auto spec = std::ranges::find(specs, name, &ObservationSpec::name);
  if (spec == specs.end()) return std::nullopt;
  switch (spec->type) {
    case ObservationType::kInteger:
      return int64_t{0};
    case ObservationType::kReal:
      return 0.0;
    case ObservationType::kText:
      return std::string();
    case ObservationType::kData:
      return Data();
    case ObservationType::kInts:
      return Zeros<int64_t>(spec->shape);
    case ObservationType::kFloats:
      return Zeros<double>(spec->shape);
    case ObservationType::kGraph:
      return Graph{.edge_index = Zeros<int64_t>({2, 0})};
    case ObservationType::kPlan:
      return BuildPlan();
  }
  return std::nullopt;
}

}  // namespace optgym
