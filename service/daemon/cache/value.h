#ifndef OPTGYM_SERVICE_DAEMON_CACHE_VALUE_H_
#define OPTGYM_SERVICE_DAEMON_CACHE_VALUE_H_

#include <memory>
#include <string>

#include "service/env/observation.h"

namespace optgym {

// An observation in the compact form in which workers send it. It never changes, so copies share
// their bytes, on any thread.
class Value {
 public:
  Value() = default;
  explicit Value(std::string encoded)
      : encoded_(std::make_shared<const std::string>(std::move(encoded))) {}
  static Value Of(const Observation& observation);

  Observation Decode() const;
  // Empty if it has another type, as a worker that was taken over could send.
  template <typename T>
  T As() const {
    Observation observation = Decode();
    T* held = std::get_if<T>(&observation);
    return held != nullptr ? std::move(*held) : T();
  }
  // Text or data.
  std::string AsBytes() const;
  // An integer, a real, or the median of Floats.
  double AsNumber() const;
  // Equal values have equal bytes.
  std::string_view bytes() const { return *encoded_; }
  int64_t size() const { return std::ssize(*encoded_); }

 private:
  std::shared_ptr<const std::string> encoded_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DAEMON_CACHE_VALUE_H_
