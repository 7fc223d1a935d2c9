#include "service/session/value.h"

#include "service/runner/statistics.h"
#include "service/worker/protocol.h"

namespace optgym {

Value Value::Of(const Observation& observation) { return Value(wire::Encode(observation)); }

Observation Value::Decode() const {
  return wire::Decode<Observation>(*encoded_).value_or(Observation());
}

double Value::AsNumber() const {
  const Observation observation = Decode();
  if (const auto* real = std::get_if<double>(&observation)) return *real;
  if (const auto* floats = std::get_if<Floats>(&observation)) return Median(floats->values);
  const auto* integer = std::get_if<int64_t>(&observation);
  return integer != nullptr ? static_cast<double>(*integer) : 0;
}

}  // namespace optgym
