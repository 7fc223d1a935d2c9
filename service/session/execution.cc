#include "service/session/execution.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "service/env/names.h"
#include "service/runner/statistics.h"
#include "service/session/observer.h"
#include "service/worker/protocol.h"

namespace optgym {

OPTGYM_WIRE_FIELDS(Reference, status, output, files, seconds);

namespace {

int Number(const Problem& problem, const std::string& option) {
  int number = 0;
  return absl::SimpleAtoi(problem.Option(option), &number) ? number : 0;
}

// How long a program that fails even unoptimised is not tried again. Each try may take its whole
// time limit.
constexpr auto kFailureMemory = std::chrono::minutes(5);

// Covers all that a reference run depends on: the program's files, its object and the filter.
uint64_t ReferenceKey(const Problem& problem, const Value& object) {
  return HashOf("reference", problem.benchmark->digest, problem.caller, object.bytes(),
                problem.Option(kIgnoreOutputOption));
}

bool NeedsBaseline(const ObservationSpec* spec) {
  return spec->source == Source::kBaselineTimes || spec->source == Source::kTimeRatio;
}

}  // namespace

auto Execution::Blocking(auto work) {
  observer_.walk().Pause();
  return core_.blocking.Run(cancellation_, std::move(work));
}

Task<Result<Value>> Execution::Get(const ObservationSpec& spec) {
  const uint64_t key = Cache::Key(observer_.problem().Id(observer_.state(), spec), spec.name);
  if (const Cache::Entry* entry = core_.cache.Find(key)) co_return std::get<Value>(*entry);
  const Result<Observation> observation = co_await Compute(spec);
  if (!observation.ok() && observation.error().reason == "WRONG_OUTPUT") {
    // A program that prints the time gives the same in two quick runs, but not in a later one.
    OPTGYM_CO_ASSIGN(const Reference before, co_await FindReference());
    OPTGYM_CO_ASSIGN(const Value object, co_await UnoptimisedObject({}));
    core_.cache.Erase(ReferenceKey(observer_.problem(), object));
    OPTGYM_CO_ASSIGN(const Reference now, co_await FindReference());
    if (std::tie(before.status, before.output, before.files) !=
        std::tie(now.status, now.output, now.files)) {
      co_return Unstable("the unoptimised program no longer does what it did");
    }
  }
  if (!observation.ok()) co_return observation.error();
  const Value value = Value::Of(*observation);
  if (spec.deterministic) core_.cache.Put(key, value);
  co_return value;
}

Task<Result<Observation>> Execution::Compute(const ObservationSpec& spec) {
  if (spec.source == Source::kRunnable) {
    if (!MakeJob().ok()) co_return Observation(int64_t{0});
    OPTGYM_CO_ASSIGN(const Value host, co_await Observe(spec.of));
    co_return host.Decode();
  }
  if (spec.source == Source::kBuildTime) co_return co_await BuildTime(spec);
  if (spec.source == Source::kLinkedSize) {
    OPTGYM_CO_ASSIGN(const Executable linked, co_await Link(co_await Observe(spec.of)));
    const auto size = [&](const std::stop_token& stop) {
      return core_.executor.TextSize(linked, stop);
    };
    OPTGYM_CO_ASSIGN(const int64_t bytes, co_await Blocking(size));
    co_return Observation(bytes);
  }
  OPTGYM_CO_TRY(MakeJob());
  if (spec.source == Source::kCheck || spec.source == Source::kCountedCost) {
    co_return co_await RunOnce(spec);
  }
  if (!timings_) timings_ = co_await Time(spec);
  OPTGYM_CO_ASSIGN(const Timings timings, Result<Timings>(*timings_));
  if (spec.source == Source::kTimes) co_return Observation(Floats::Of(timings.own));
  if (spec.source == Source::kBaselineTimes) co_return Observation(Floats::Of(timings.baseline));
  const Interval ratio = MedianRatio(timings.own, timings.baseline);
  co_return Observation(Floats::Of({ratio.estimate, ratio.low, ratio.high}));
}

Task<Result<Observation>> Execution::BuildTime(const ObservationSpec& spec) {
  OPTGYM_CO_ASSIGN(const Value compiling, co_await Observe(spec.of));
  OPTGYM_CO_ASSIGN(const Executable linked, co_await Link(co_await Observe(kObjectObservation)));
  co_return Observation(Floats::Of({compiling.AsNumber() + linked.link_seconds}));
}

Task<Result<Observation>> Execution::RunOnce(const ObservationSpec& spec) {
  OPTGYM_CO_ASSIGN(const Reference reference, co_await FindReference());
  const bool check = spec.source == Source::kCheck;
  OPTGYM_CO_ASSIGN(const Executable program,
                   co_await Link(co_await Observe(spec.of),
                                 check ? observer_.problem().Option("sanitizer") : ""));
  const auto run = [&, job = *MakeJob()](const std::stop_token& stop) {
    return RunChecked(core_.executor, program, job, reference, stop);
  };
  OPTGYM_CO_ASSIGN(const Run ran, co_await Blocking(run));
  if (check) co_return Observation(int64_t{1});
  if (ran.counted_cost) co_return Observation(*ran.counted_cost);
  co_return Error{
      Code::kFailedPrecondition, "NOT_COUNTED",
      "the program left no count: it must end through exit() or by returning from main, "
      "in the folder that it started in"};
}

Task<Result<Timings>> Execution::Time(const ObservationSpec& spec) {
  const Problem& problem = observer_.problem();
  Contender own;
  OPTGYM_CO_ASSIGN(own.reference, co_await FindReference());
  OPTGYM_CO_ASSIGN(own.program, co_await Link(co_await Observe(spec.of)));
  std::optional<Contender> baseline;
  if (std::ranges::any_of(observer_.wanted(), NeedsBaseline)) {
    OPTGYM_CO_ASSIGN(baseline.emplace().reference, co_await FindReference(spec.baseline));
    OPTGYM_CO_ASSIGN(baseline->program, co_await Link(co_await observer_.AtStart(
                                            problem.env->Observation(spec.of), spec.baseline)));
  }
  OPTGYM_CO_ASSIGN(const auto turn, co_await core_.timing.Acquire(cancellation_));
  const Rounds rounds{Number(problem, "warmup_runs"), Number(problem, "runs")};
  const auto time = [&, job = *MakeJob()](const std::stop_token& stop) {
    return TimeChecked(core_.executor, own, baseline, job, rounds, stop);
  };
  co_return co_await Blocking(time);
}

Task<Result<Value>> Execution::UnoptimisedObject(Options rival) {
  const Env& env = *observer_.problem().env;
  const ObservationSpec& object = env.Observation(kObjectObservation);
  Options changes = object.baseline;
  // The rival's other options are internal, and say how it is optimised.
  for (const OptionSpec& option : env.spec.options) {
    if (rival.contains(option.name)) changes.insert(rival.extract(option.name));
  }
  co_return co_await observer_.AtStart(object, changes);
}

Task<Result<Reference>> Execution::FindReference(Options rival) {
  OPTGYM_CO_ASSIGN(const Value object, co_await UnoptimisedObject(std::move(rival)));
  const uint64_t key = ReferenceKey(observer_.problem(), object);
  while (Signal* other = core_.cache.Claimed(key)) {
    observer_.walk().Pause();
    if (!co_await other->Wait(cancellation_)) co_return Cancelled();
  }
  if (const Cache::Entry* entry = core_.cache.Find(key)) {
    if (const auto* error = std::get_if<std::shared_ptr<const Error>>(entry)) co_return **error;
    co_return *wire::Decode<Reference>(std::get<Value>(*entry).As<Data>().bytes);
  }
  const Cache::Claim claim = core_.cache.MakeClaim(key);
  OPTGYM_CO_ASSIGN(const Executable unoptimised, co_await Link(object));
  const auto run = [&, job = *MakeJob()](const std::stop_token& stop) {
    return RunReference(core_.executor, unoptimised, job, stop);
  };
  const Result<Reference> reference = co_await Blocking(run);
  if (reference.ok()) {
    core_.cache.Put(key, Value::Of(Data{wire::Encode(*reference)}));
  } else if (reference.error().code == Code::kFailedPrecondition) {
    core_.cache.Put(key, std::make_shared<const Error>(reference.error()));
    core_.loop.After(kFailureMemory, [&cache = core_.cache, key] { cache.Erase(key); });
  }
  co_return reference;
}

Task<Result<Executable>> Execution::Link(Result<Value> object, std::string sanitizer) {
  OPTGYM_CO_TRY(Result<Value>(object));
  OPTGYM_CO_ASSIGN(const Value pic, co_await Observe(kIsPicObservation));
  const Benchmark& benchmark = *observer_.problem().benchmark;
  const auto is_cxx = [](const SourceFile& file) {
    return LanguageOf(file.path) == Language::kCxx;
  };
  const LinkSettings settings{.libraries = benchmark.libraries,
                              .cxx = std::ranges::any_of(benchmark.sources, is_cxx),
                              .complete = benchmark.run.has_value(),
                              .sanitizer = std::move(sanitizer),
                              .trusted = benchmark.trusted,
                              .position_independent = pic.AsNumber() != 0};
  const auto link = [&](const std::stop_token& stop) {
    return core_.executor.Link(object->As<Data>().bytes, settings, stop);
  };
  co_return co_await Blocking(link);
}

Task<Result<Value>> Execution::Observe(const std::string& name) {
  return observer_.Get(observer_.problem().env->Observation(name));
}

Result<Job> Execution::MakeJob() const {
  const Benchmark& benchmark = *observer_.problem().benchmark;
  if (!benchmark.run) {
    return Error{Code::kFailedPrecondition, "NOT_RUNNABLE",
                 Quote(benchmark.name) + " has no way to run; add or import it with `run`"};
  }
  OPTGYM_ASSIGN(OutputFilter filter,
                OutputFilter::For(observer_.problem().Option(kIgnoreOutputOption)));
  return Job{.args = benchmark.run->args,
             .input = benchmark.run->input,
             .root = benchmark.root,
             .files = benchmark.run->files,
             .expected_output = benchmark.run->expected_output,
             .filter = std::move(filter),
             .timeout = std::chrono::milliseconds(core_.limits.run_timeout_ms)};
}

}  // namespace optgym
