#include "service/daemon/workers/pool.h"

#include <sys/socket.h>
#include <unistd.h>

#include "catch2/catch_test_macros.hpp"

namespace optgym {
namespace {

// A pool whose workers are sockets with no process behind them.
struct SocketPool {
  explicit SocketPool(const Limits& given) : limits(given) {}
  ~SocketPool() {
    loop.Enter([this] { pool.reset(); });
    for (const int end : far_ends) close(end);
  }

  void Put(uint64_t state, uint64_t owner) {
    const std::array<int, 2> ends = Worker::NewSockets();
    far_ends.push_back(ends[1]);
    pool->Put({std::make_unique<Worker>(family, ends[0], 1), state}, owner);
  }

  const Limits limits;
  Loop loop;
  Worker::Family family{loop};
  std::optional<WorkerPool> pool{std::in_place, loop, limits};
  std::vector<int> far_ends;
};

TEST_CASE("The longest unused worker makes room, and being found is a use") {
  SocketPool it({.max_workers = 2});
  it.loop.Enter([&] {
    it.Put(1, WorkerPool::kNobody);
    it.Put(2, WorkerPool::kNobody);
    CHECK(it.pool->Find(1) != nullptr);
    it.Put(3, WorkerPool::kNobody);
    CHECK(it.pool->Find(2) == nullptr);
    CHECK(it.pool->Find(1) != nullptr);
    CHECK(it.pool->size() == 2);
  });
}

TEST_CASE("Anyone may fork an owner's worker, but only the owner takes it") {
  SocketPool it({});
  it.loop.Enter([&] {
    const uint64_t owner = it.pool->NewOwner();
    it.Put(7, owner);
    CHECK(it.pool->Find(7) != nullptr);
    CHECK(it.pool->Take(it.pool->NewOwner()).worker == nullptr);
    CHECK(it.pool->Take(owner).state == 7);
    CHECK(it.pool->Find(7) == nullptr);
  });
}

TEST_CASE("A snapshot is forked before a session's own worker") {
  SocketPool it({});
  it.loop.Enter([&] {
    it.Put(7, WorkerPool::kNobody);
    const Worker* snapshot = it.pool->Find(7);
    it.Put(7, it.pool->NewOwner());
    CHECK(it.pool->Find(7) == snapshot);
  });
}

}  // namespace
}  // namespace optgym
