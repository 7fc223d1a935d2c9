#ifndef OPTGYM_SERVICE_DAEMON_API_COMPILERGYM_PROGRAMS_H_
#define OPTGYM_SERVICE_DAEMON_API_COMPILERGYM_PROGRAMS_H_

#include <memory>
#include <string>
#include <vector>

#include "service/base/lru_map.h"
#include "service/daemon/api/compilergym/resources.h"
#include "service/daemon/api/compilergym/spaces.h"
#include "service/datasets/catalog/benchmark.h"

namespace optgym::compilergym {

// A benchmark that came through this protocol. It is kept only for a while: its client sends it
// again when asked.
struct Program {
  std::shared_ptr<const Benchmark> benchmark;
  cg::BenchmarkDynamicConfig commands;
  int64_t bytes = 0;

  bool buildable() const { return commands.build_cmd().argument_size() > 0; }
  bool runnable() const { return buildable() && commands.run_cmd().argument_size() > 0; }
};

// Copies the bitcode into scratch space. A `file:` URI must lead under one of `readable`. Blocks.
Result<Program> Receive(const cg::Benchmark& upload, const Resources& resources,
                        const std::vector<fs::path>& readable);

// Owns one caller's programs, by URI. It forgets the longest unused beyond a size, but never the
// newest. Lives in the Loop.
class Programs {
 public:
  explicit Programs(int64_t capacity) : programs_(capacity) {}

  // An error is kept until it has been found once.
  void Put(const std::string& uri, Result<Program> program);
  Result<Program> Find(const std::string& uri);

  int64_t bytes() const { return programs_.weight(); }
  int64_t capacity() const { return programs_.capacity(); }
  void SetCapacity(int64_t bytes) { programs_.SetCapacity(bytes); }

 private:
  LruMap<Result<Program>, std::string> programs_;
};

}  // namespace optgym::compilergym

#endif  // OPTGYM_SERVICE_DAEMON_API_COMPILERGYM_PROGRAMS_H_
