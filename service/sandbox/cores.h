#ifndef OPTGYM_SERVICE_SANDBOX_CORES_H_
#define OPTGYM_SERVICE_SANDBOX_CORES_H_

#include <vector>

namespace optgym {

// The cores that this process was allowed when it first asked.
const std::vector<int>& AllowedCores();

// While it lives, this process's threads and all its descendants keep off one core and, if that
// leaves them any, off its hyper-threads. With only one core, they can't. It acts on the whole
// process, so callers must see to it that only one exists at a time.
class ReservedCore {
 public:
  ReservedCore();
  ReservedCore(const ReservedCore&) = delete;
  ~ReservedCore();

  int core() const { return core_; }

 private:
  const int core_ = AllowedCores().back();
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_SANDBOX_CORES_H_
