#include "service/daemon/cache/value.h"

#include "service/base/statistics.h"
#include "service/env/protocol.h"

namespace optgym {

Value Value::Of(const Observation& observation) { return Value(wire::Encode(observation)); }

Observation Value::Decode() const {
  return wire::Decode<Observation>(*encoded_).value_or(Observation());
}

std::string Value::AsBytes() const {
  Observation observation = Decode();
  if (auto* data = std::get_if<Data>(&observation)) return std::move(data->bytes);
  auto* text = std::get_if<std::string>(&observation);
  return text != nullptr ? std::move(*text) : "";
}

double Value::AsNumber() const {
  const Observation observation = Decode();
  if (const auto* real = std::get_if<double>(&observation)) return *real;
  if (const auto* floats = std::get_if<Floats>(&observation)) return Median(floats->values);
  const auto* integer = std::get_if<int64_t>(&observation);
  return integer != nullptr ? static_cast<double>(*integer) : 0;
}

}  // namespace optgym
