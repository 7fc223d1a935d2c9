// `optgym demo`: a plain hill-climb over Evaluate, as an ordinary client.

#include <chrono>
#include <random>

#include "absl/flags/flag.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "client/cli/connection.h"
#include "client/cli/subcommand.h"

ABSL_FLAG(std::string, benchmark, "libs-v1/rapidjson-pointer", "The program to shrink.");
ABSL_FLAG(int, seconds, 20, "How long to search.");

namespace optgym {
namespace {

using Stub = v1::Gym::Stub;
using Clock = std::chrono::steady_clock;
using Passes = std::vector<std::string>;

constexpr const char* kCount = "IrInstructionCount";
constexpr const char* kBaseline = "IrInstructionCountOz";
constexpr int kGeneration = 32;

class HillClimb {
 public:
  HillClimb(const Connection& connection, const v1::Environment& env, int64_t start)
      : connection_(connection), env_(env), random_(start), best_count_(start) {}

  // Keeps the best of `candidates`, if it is no worse than the best so far.
  Status Try(const std::vector<Passes>& candidates) {
    v1::EvaluateRequest request;
    request.set_env(env_.name());
    request.set_benchmark(absl::GetFlag(FLAGS_benchmark));
    request.add_observations(kCount);
    request.add_rewards(kCount);
    for (const Passes& passes : candidates) {
      v1::Candidate& candidate = *request.add_candidates();
      for (const std::string& pass : passes) candidate.add_actions()->set_name(pass);
      steps_ += std::ssize(passes);
    }
    grpc::ClientContext context;
    const auto results = connection_.stub().Evaluate(&context, request);
    for (v1::EvaluateResponse result; results->Read(&result); ++candidates_) {
      if (!result.rewards().contains(kCount)) continue;
      const Passes& passes = candidates[result.index()];
      const int64_t count = result.observations().at(kCount).integer();
      if (std::pair(count, passes.size()) <= std::pair(best_count_, best_.size())) {
        best_count_ = count;
        best_ = passes;
      }
    }
    return Connection::Check(results->Finish());
  }

  // The best so far, with a few passes inserted, replaced or removed, more often near its end.
  Passes Neighbour() {
    Passes passes = best_;
    for (size_t edits = 1 + Below(3); edits > 0; --edits) {
      const size_t place = std::max(Below(passes.size() + 1), Below(passes.size() + 1));
      auto at = passes.begin() + static_cast<ptrdiff_t>(place);
      const size_t kind = at == passes.end() ? 0 : Below(4);
      if (kind >= 2) at = passes.erase(at);
      if (kind <= 2)
        passes.insert(at, env_.actions(static_cast<int>(Below(env_.actions_size()))).name());
    }
    return passes;
  }

  const Passes& best() const { return best_; }
  int64_t best_count() const { return best_count_; }
  int64_t candidates() const { return candidates_; }
  int64_t steps() const { return steps_; }

 private:
  size_t Below(size_t bound) { return random_() % bound; }

  const Connection& connection_;
  const v1::Environment& env_;
  std::mt19937 random_;
  Passes best_;
  int64_t best_count_;
  int64_t candidates_ = 0;
  int64_t steps_ = 0;
};

struct Start {
  int64_t count;
  int64_t baseline;
};

Result<Start> Measure(const Connection& connection) {
  v1::ResetRequest reset;
  reset.set_env("llvm-passes");
  reset.set_benchmark(absl::GetFlag(FLAGS_benchmark));
  reset.add_observations(kCount);
  reset.add_observations(kBaseline);
  OPTGYM_ASSIGN(const v1::Timestep timestep, connection.Call(&Stub::Reset, reset));
  v1::CloseRequest close;
  close.set_session(timestep.session());
  OPTGYM_TRY(connection.Call(&Stub::Close, close));
  OPTGYM_ASSIGN(const v1::Observation* count, ObservationOf(timestep, kCount));
  OPTGYM_ASSIGN(const v1::Observation* baseline, ObservationOf(timestep, kBaseline));
  return Start{count->integer(), baseline->integer()};
}

Status Demo(const std::vector<std::string>& /*arguments*/) {
  OPTGYM_ASSIGN(const Connection connection, Connection::Open());
  absl::FPrintF(stderr, "Compiling %s\n", absl::GetFlag(FLAGS_benchmark));
  OPTGYM_ASSIGN(const Start start, Measure(connection));
  v1::DescribeRequest describe;
  describe.set_env("llvm-passes");
  OPTGYM_ASSIGN(const v1::DescribeResponse before, connection.Call(&Stub::Describe, describe));

  HillClimb climb(connection, before.envs(0), start.count);
  const Clock::time_point began = Clock::now();
  const auto elapsed = [&] { return std::chrono::duration<double>(Clock::now() - began).count(); };
  OPTGYM_TRY(climb.Try({{"default<Oz>"}}));
  for (double shown = 0; elapsed() < absl::GetFlag(FLAGS_seconds);) {
    std::vector<Passes> candidates(kGeneration);
    std::ranges::generate(candidates, [&] { return climb.Neighbour(); });
    OPTGYM_TRY(climb.Try(candidates));
    if (elapsed() < shown + 2) continue;
    shown = elapsed();
    absl::FPrintF(stderr, "%5.0f s %7d candidates, best %d instructions\n", shown,
                  climb.candidates(), climb.best_count());
  }
  const double seconds = elapsed();
  OPTGYM_ASSIGN(const v1::DescribeResponse after, connection.Call(&Stub::Describe, describe));
  const int64_t cached = after.stats().at("steps_cached") - before.stats().at("steps_cached");

  absl::PrintF("\n%s, in IR instructions\n", absl::GetFlag(FLAGS_benchmark));
  absl::PrintF("  unoptimised %8d\n  -Oz         %8d\n", start.count, start.baseline);
  absl::PrintF("  optgym      %8d  (%.3fx fewer than -Oz)\n", climb.best_count(),
               static_cast<double>(start.baseline) / static_cast<double>(climb.best_count()));
  absl::PrintF("%d candidates in %.1f s: %.0f steps per second, %.0f%% of them from the cache\n",
               climb.candidates(), seconds, static_cast<double>(climb.steps()) / seconds,
               100.0 * static_cast<double>(cached) / static_cast<double>(climb.steps()));
  absl::PrintF("actions: %s\n", absl::StrJoin(climb.best(), " "));
  return {};
}

}  // namespace

Subcommand DemoCommand() {
  return {"demo",
          "",
          "Shrinks a real program, and prints the result beside -Oz.",
          __FILE__,
          Connection::Flags(),
          Demo};
}

}  // namespace optgym
