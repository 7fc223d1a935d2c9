#ifndef OPTGYM_SERVICE_SESSION_CORE_H_
#define OPTGYM_SERVICE_SESSION_CORE_H_

#include <cstdint>
#include <memory>

#include "datasets/catalog.h"
#include "datasets/frontend.h"
#include "service/async/background.h"
#include "service/async/blocking.h"
#include "service/runner/executor.h"
#include "service/session/cache.h"
#include "service/session/limits.h"
#include "service/session/lru_map.h"
#include "service/session/model_store.h"
#include "service/session/problem.h"
#include "service/worker/pool.h"

namespace optgym {

struct Stats {
  int64_t steps_cached = 0;
  int64_t steps_computed = 0;
  int64_t steps_replayed = 0;
  int64_t workers_forked = 0;
  int64_t images_loaded = 0;
  int64_t workers_killed = 0;  // From outside.
  int64_t workers_crashed = 0;
  int64_t workers_timed_out = 0;
  int64_t workers_out_of_memory = 0;
  int64_t crash_reports = 0;
  int64_t replays_reordered = 0;  // Gave the same look, but another key.

  int64_t worker_deaths() const {
    return workers_killed + workers_crashed + workers_timed_out + workers_out_of_memory;
  }
};

// What all episodes share. Lives in the Loop.
struct Core {
  static constexpr int64_t kProblemBytes = 1 << 30;

  Loop& loop;
  const Limits limits;
  Catalog& catalog;
  const Frontend& frontend;
  const Executor& executor;
  const ModelStore& models;
  const fs::path data_dir;
  Cache cache{loop, limits.cache_mb << 20};
  // By state and origin. They have a quarter of the memory for idle workers.
  LruMap<std::shared_ptr<const Image>> images{(limits.idle_workers_mb << 20) / 4};
  WorkerPool pool{loop,
                  {limits.max_workers, (limits.idle_workers_mb << 20) / 4 * 3,
                   std::chrono::seconds(limits.worker_idle_seconds), limits.caller_workers}};
  // Many more threads than cores, so that slow compilations don't hold up a quick one.
  BlockingPool blocking{loop, 8 * Cores()};
  Semaphore timing{loop, 1};  // Timed runs take turns on one reserved core.
  LruMap<std::shared_ptr<const Problem>> problems{kProblemBytes};
  Stats stats;
  Background background{loop};
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_SESSION_CORE_H_
