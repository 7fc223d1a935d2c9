#ifndef OPTGYM_SERVICE_SESSION_ENGINE_H_
#define OPTGYM_SERVICE_SESSION_ENGINE_H_

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "datasets/upload.h"
#include "service/session/evaluate.h"
#include "service/session/sessions.h"
#include "service/session/upload_quota.h"

namespace optgym {

// The fields that Reset and Evaluate share.
struct EpisodeRequest {
  std::string env;
  std::string benchmark;
  std::vector<std::string> observations;
  std::vector<std::string> rewards;
  Options options;
  std::shared_ptr<const Benchmark> unlisted;  // If set, it stands for `benchmark`.
};

// All of the daemon but its protocols. Lives in the Loop.
class Engine {
 public:
  Engine(Loop& loop, const Limits& limits, Catalog& catalog, const Frontend& frontend,
         const Executor& executor, const ModelStore& models, const fs::path& data_dir);
  ~Engine();

  // Starts the backend programs. Call once, first.
  Task<Status> Start(const std::vector<std::string>& backends, bool confine);

  // Refuses new episodes from now on.
  void Drain() { draining_ = true; }

  // Fails if a backend can't give a working worker. It tries them only where one has died.
  Task<Status> CheckBackends(Cancellation& cancellation);

  const std::deque<Env>& envs() const { return envs_; }
  Result<const Env*> FindEnv(const std::string& name) const { return optgym::FindEnv(envs_, name); }
  // The benchmark is optional.
  Task<Result<std::shared_ptr<const Problem>>> Describe(const EpisodeRequest& request,
                                                        Cancellation& cancellation);
  Task<Result<Episode>> NewEpisode(const EpisodeRequest& request, Cancellation& cancellation);
  // Stores a program, once it has been seen to load. Gives its name.
  Task<Result<std::string>> AddBenchmark(const Upload& upload, Cancellation& cancellation);
  // The same for an ONNX model.
  Task<Result<std::string>> AddModel(std::string_view bytes, Cancellation& cancellation);

  Core& core() { return core_; }
  Sessions& sessions() { return sessions_; }
  std::map<std::string, int64_t> Statistics() const;

 private:
  void Sweep();

  // Declared first, so that their workers end before they do.
  std::vector<std::unique_ptr<Backend>> backends_;
  std::deque<Env> envs_;
  Core core_;
  Sessions sessions_{core_};
  UploadQuota quota_{core_.limits,
                     {core_.catalog.uploads().folder(), core_.models.folders().back()}};
  bool draining_ = false;
  int64_t deaths_checked_ = 0;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_SESSION_ENGINE_H_
