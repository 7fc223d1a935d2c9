#ifndef OPTGYM_SERVICE_BASE_ERROR_H_
#define OPTGYM_SERVICE_BASE_ERROR_H_

#include <cstdint>
#include <string>
#include <utility>
#include <variant>

namespace optgym {

// gRPC's status codes, by their numbers.
enum class Code : uint8_t {
  kCancelled = 1,
  kInvalidArgument = 3,
  kDeadlineExceeded = 4,
  kNotFound = 5,
  kAlreadyExists = 6,
  kPermissionDenied = 7,
  kResourceExhausted = 8,
  kFailedPrecondition = 9,
  kAborted = 10,
  kInternal = 13,
  kUnavailable = 14,
  kDataLoss = 15,
  kUnauthenticated = 16,
};

// A failure as clients see it. This stands in for absl::Status because workers link no Abseil:
// its thirty shared libraries would double the cost of each fork().
struct Error {
  Code code = Code::kInternal;
  std::string reason;   // A stable word for programs to test. docs/api.md lists them.
  std::string message;  // The thing, the cause and the way out.
};

// A command line that can't be used.
inline Error BadFlag(std::string message) {
  return {Code::kInvalidArgument, "BAD_FLAG", std::move(message)};
}

// A value, or the error that prevented it. It owns whichever it holds, and does not check that the
// caller asks for the right one: test ok() first.
template <typename T>
class [[nodiscard]] Result {
 public:
  Result() = default;
  Result(T value) : value_(std::in_place_index<0>, std::move(value)) {}
  Result(Error error) : value_(std::in_place_index<1>, std::move(error)) {}

  bool ok() const { return value_.index() == 0; }
  const Error& error() const { return *std::get_if<1>(&value_); }
  T& operator*() { return *std::get_if<0>(&value_); }
  const T& operator*() const { return *std::get_if<0>(&value_); }
  T* operator->() { return &**this; }
  const T* operator->() const { return &**this; }

 private:
  std::variant<T, Error> value_;
};

// Success is `Status()`.
using Status = Result<std::monostate>;

}  // namespace optgym

#define OPTGYM_JOIN_(a, b) a##b
#define OPTGYM_JOIN(a, b) OPTGYM_JOIN_(a, b)
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a keyword and a declaration.
#define OPTGYM_TRY_(leave, result) \
  if (auto tried = (result); !tried.ok()) leave tried.error()
#define OPTGYM_ASSIGN_(leave, name, target, result) \
  auto name = (result);                             \
  if (!name.ok()) leave name.error();               \
  target = std::move(*name)
// NOLINTEND(bugprone-macro-parentheses)

// Return the error of a failed Result; OPTGYM_ASSIGN otherwise moves its value into `target`.
#define OPTGYM_TRY(result) OPTGYM_TRY_(return, result)
#define OPTGYM_ASSIGN(target, result) \
  OPTGYM_ASSIGN_(return, OPTGYM_JOIN(result_, __LINE__), target, result)

#endif  // OPTGYM_SERVICE_BASE_ERROR_H_
