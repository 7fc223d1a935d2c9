#ifndef OPTGYM_SERVICE_RPC_COMPILERGYM_PROGRAMS_H_
#define OPTGYM_SERVICE_RPC_COMPILERGYM_PROGRAMS_H_

#include <list>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "service/rpc/compilergym/spaces.h"
#include "service/session/core.h"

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
Result<Program> Receive(const cg::Benchmark& upload, const Core& core,
                        const std::vector<fs::path>& readable);

// One caller's programs by URI. It forgets the longest unused beyond a size, but never the newest.
class Programs {
 public:
  explicit Programs(int64_t capacity) : capacity_(capacity) {}

  // An error is kept until it has been found once.
  void Put(const std::string& uri, Result<Program> program);
  Result<Program> Find(const std::string& uri);

  int64_t bytes() const { return bytes_; }
  int64_t capacity() const { return capacity_; }
  void SetCapacity(int64_t bytes);

 private:
  struct Entry {
    std::string uri;
    Result<Program> program;
    int64_t bytes;
  };

  void Erase(std::list<Entry>::iterator entry);

  int64_t capacity_;
  int64_t bytes_ = 0;
  std::list<Entry> entries_;  // The longest unused first.
  absl::flat_hash_map<std::string, std::list<Entry>::iterator> by_uri_;
};

}  // namespace optgym::compilergym

#endif  // OPTGYM_SERVICE_RPC_COMPILERGYM_PROGRAMS_H_
