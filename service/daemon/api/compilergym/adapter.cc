#include "service/daemon/api/compilergym/adapter.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "service/base/async/random.h"
#include "service/base/names.h"
#include "spdlog/spdlog.h"

namespace optgym::compilergym {
namespace {

constexpr int64_t kMostRuns = 1000;

Error Invalid(const std::string& message) {
  return {Code::kInvalidArgument, "BAD_REQUEST", message};
}

// The client knows it by its first words.
Error NoSession(int64_t id) {
  return {Code::kNotFound, "UNKNOWN_SESSION", absl::StrCat("Session not found: ", id)};
}

// The code on which the client does the right thing. It would send a Step again after UNAVAILABLE,
// and raise TypeError for FAILED_PRECONDITION.
Error ForClient(Error error, int64_t session, bool applied) {
  if (error.reason == "UNKNOWN_SESSION") return NoSession(session);
  if (error.reason == "INVALID_IR") error.code = Code::kDataLoss;
  if (error.code == Code::kFailedPrecondition || (applied && error.code == Code::kUnavailable)) {
    error.code = Code::kInternal;
  }
  return error;
}

Result<int64_t> ReadNumber(const cg::SessionParameter& parameter, int64_t least, int64_t most) {
  if (int64_t number = 0;
      absl::SimpleAtoi(parameter.value(), &number) && number >= least && number <= most) {
    return number;
  }
  return Invalid(absl::StrCat(parameter.key(), " is ", Quote(parameter.value()),
                              "; give a whole number from ", least, " to ", most));
}

}  // namespace

const std::shared_ptr<Adapter::Client>& Adapter::ClientOf(const Cancellation& cancellation) {
  std::shared_ptr<Client>& client = clients_[cancellation.caller()];
  if (!client) {
    client = std::make_shared<Client>(Programs(engine_.limits().compilergym_cache_mb << 20));
  }
  return client;
}

// Ids are random, so that one from before a restart names nobody else's session.
std::shared_ptr<Adapter::Session> Adapter::NewSession(const Program& program,
                                                      const Cancellation& cancellation) {
  const auto id = static_cast<int64_t>(Unguessable<uint64_t>() >> 1);
  const std::shared_ptr<Client>& client = ClientOf(cancellation);
  const std::shared_ptr<Session> session(new Session{id, "", {program}}, [client](Session* ended) {
    client->sessions.erase(ended->id);
    delete ended;
  });
  client->sessions[id] = session;
  return session;
}

Result<std::shared_ptr<Adapter::Session>> Adapter::FindSession(int64_t id,
                                                               const Cancellation& cancellation) {
  const auto& sessions = ClientOf(cancellation)->sessions;
  const auto found = sessions.find(id);
  if (found == sessions.end()) return NoSession(id);
  return found->second.lock();
}

Task<Result<std::shared_ptr<const Problem>>> Adapter::Describe(Cancellation& cancellation) {
  const EpisodeRequest request = observing_.EpisodeOf(nullptr, {});
  co_return co_await engine_.Describe(request, cancellation);
}

Task<Status> Adapter::Add(const cg::Benchmark& upload, Cancellation& cancellation) {
  if (upload.uri().empty()) co_return Invalid("No benchmark URI set");
  const auto receive = [&](const std::stop_token&) {
    return Receive(upload, resources_, observing_.readable());
  };
  Result<Program> program = co_await resources_.threads.Run(cancellation, receive);
  if (!program.ok() && program.error().reason != "BAD_FILE") co_return program.error();
  ClientOf(cancellation)->programs.Put(upload.uri(), std::move(program));
  co_return Status();
}

Task<Status> Adapter::Add(const cg::AddBenchmarkRequest& request, Cancellation& cancellation) {
  OPTGYM_CO_TRY(
      CheckLimit("benchmarks", request.benchmark_size(), engine_.limits().max_files, "max-files"));
  for (const cg::Benchmark& upload : request.benchmark()) {
    OPTGYM_CO_TRY(co_await Add(upload, cancellation));
  }
  co_return Status();
}

Task<Result<Adapter::Stepped>> Adapter::Start(const cg::StartSessionRequest& request,
                                              Cancellation& cancellation) {
  const cg::Benchmark& benchmark = request.benchmark();
  if (benchmark.uri().empty()) co_return Invalid("No benchmark URI set for StartSession()");
  if (request.action_space() != 0) {
    co_return Invalid(absl::StrCat("Action space index is out of range: ", request.action_space()));
  }
  OPTGYM_CO_ASSIGN(const Wanted wanted, Observing::Find(request.observation_space()));
  if (benchmark.program().data_case() != cg::File::DATA_NOT_SET) {
    OPTGYM_CO_TRY(co_await Add(benchmark, cancellation));
  }
  OPTGYM_CO_ASSIGN(const Program program, ClientOf(cancellation)->programs.Find(benchmark.uri()));
  const EpisodeRequest start = observing_.EpisodeOf(&program, Observing::Needs(wanted, program));
  Result<Episode> episode = co_await engine_.NewEpisode(start, cancellation);
  if (!episode.ok()) {
    const Error& error = episode.error();
    if (error.reason != "BAD_PROGRAM" && error.reason != "CRASH") co_return error;
    co_return Error{
        Code::kInvalidArgument, "BAD_PROGRAM",
        absl::StrCat("Failed to parse LLVM bitcode ", Quote(benchmark.uri()), ": ",
                     absl::StripSuffix(error.message, "; IR text needs the ending .ll"))};
  }
  const std::shared_ptr<Session> session = NewSession(program, cancellation);
  OPTGYM_CO_ASSIGN(const Timestep timestep,
                   co_await engine_.sessions().Open(std::move(*episode), cancellation, session));
  session->name = timestep.session;
  Result<Observed> observed =
      co_await observing_.Finish(wanted, timestep, session->settings, cancellation);
  if (observed.ok()) co_return Stepped{session->id, false, std::move(*observed)};
  Cancellation never(cancellation.caller());
  std::ignore = co_await engine_.sessions().Close(session->name, never);
  co_return ForClient(observed.error(), session->id, /*applied=*/false);
}

Task<Result<Adapter::Stepped>> Adapter::Step(const cg::StepRequest& request,
                                             Cancellation& cancellation) {
  const int64_t id = request.session_id();
  OPTGYM_CO_ASSIGN(const auto session, FindSession(id, cancellation));
  OPTGYM_CO_ASSIGN(const Wanted wanted, Observing::Find(request.observation_space()));
  std::vector<RequestedAction> actions;
  for (const cg::Event& action : request.action()) {
    if (!action.has_int64_value() || !std::in_range<int32_t>(action.int64_value())) {
      co_return Invalid("Invalid action: each must be an int64_value from 0 to 123");
    }
    actions.emplace_back(Action{.index = static_cast<int32_t>(action.int64_value())});
  }
  const Settings settings = session->settings;
  OPTGYM_CO_ASSIGN(const ServedEnv* env, engine_.FindEnv("llvm-passes"));
  OPTGYM_CO_ASSIGN(const auto report,
                   ReportSpec::For(*env, Observing::Needs(wanted, settings.program), {}));
  const Result<Timestep> timestep = co_await engine_.sessions().Step(
      session->name, actions, std::nullopt, cancellation, report.get());
  if (!timestep.ok()) co_return ForClient(timestep.error(), id, /*applied=*/false);
  Log(timestep->notices);
  Result<Observed> observed = co_await observing_.Finish(wanted, *timestep, settings, cancellation);
  if (!observed.ok()) co_return ForClient(observed.error(), id, /*applied=*/true);
  co_return Stepped{id, timestep->changed, std::move(*observed)};
}

void Adapter::Log(const std::vector<std::string>& notices) {
  for (const std::string& notice : notices) {
    if (!logged_.insert(notice.substr(0, notice.find(','))).second) continue;
    spdlog::warn("for a CompilerGym client, {}. `optgym serve --experimental` sets that option",
                 notice);
  }
}

Task<Result<int64_t>> Adapter::Fork(int64_t id, Cancellation& cancellation) {
  OPTGYM_CO_ASSIGN(const auto parent, FindSession(id, cancellation));
  const std::shared_ptr<Session> child = NewSession(parent->settings.program, cancellation);
  const Result<Timestep> timestep =
      co_await engine_.sessions().Fork(parent->name, cancellation, child);
  if (!timestep.ok()) co_return ForClient(timestep.error(), id, /*applied=*/false);
  child->name = timestep->session;
  co_return child->id;
}

Task<Result<int64_t>> Adapter::End(int64_t id, Cancellation& cancellation) {
  auto& sessions = ClientOf(cancellation)->sessions;
  if (const auto session = FindSession(id, cancellation); session.ok()) {
    std::ignore = co_await engine_.sessions().Close((*session)->name, cancellation);
    sessions.erase(id);
  }
  co_return std::ssize(sessions);
}

Task<Result<std::vector<std::string>>> Adapter::Send(const cg::SendSessionParameterRequest& request,
                                                     Cancellation& cancellation) {
  OPTGYM_CO_ASSIGN(const auto session, FindSession(request.session_id(), cancellation));
  std::vector<std::string> replies;
  for (const cg::SessionParameter& parameter : request.parameter()) {
    Result<std::string> reply = co_await Answer(parameter, *session, cancellation);
    if (!reply.ok()) co_return ForClient(reply.error(), session->id, /*applied=*/!replies.empty());
    replies.push_back(std::move(*reply));
  }
  co_return replies;
}

Task<Result<std::string>> Adapter::Answer(const cg::SessionParameter& parameter, Session& session,
                                          Cancellation& cancellation) {
  const std::string& key = parameter.key();
  Settings& settings = session.settings;
  for (const auto& [name, count, least] :
       {std::tuple("runtimes_per_observation_count", &settings.rounds.timed, 1),
        std::tuple("warmup_runs_count_per_runtime_observation", &settings.rounds.warmup, 0),
        std::tuple("buildtimes_per_observation_count", &settings.builds, 1)}) {
    if (key == absl::StrCat("llvm.get_", name)) co_return absl::StrCat(*count);
    if (key != absl::StrCat("llvm.set_", name)) continue;
    OPTGYM_CO_ASSIGN(const int64_t number, ReadNumber(parameter, least, kMostRuns));
    *count = static_cast<int>(number);
    co_return parameter.value();
  }
  if (key == "llvm.apply_baseline_optimizations") {
    const std::string& level = parameter.value();
    if (level != "-O3" && level != "-Oz")
      co_return Invalid(key + " is " + Quote(level) + "; give -O3 or -Oz");
    const std::vector<RequestedAction> actions = {
        Action{Action::Kind::kPipeline, 0, "default<" + level.substr(1) + ">"}};
    const ReportSpec nothing;
    OPTGYM_CO_ASSIGN(const Timestep timestep,
                     co_await engine_.sessions().Step(session.name, actions, std::nullopt,
                                                      cancellation, &nothing));
    co_return std::string(timestep.changed ? "1" : "0");
  }
  Programs& programs = ClientOf(cancellation)->programs;
  if (key == "service.benchmark_cache.get_size_in_bytes") co_return absl::StrCat(programs.bytes());
  if (key == "service.benchmark_cache.get_max_size_in_bytes")
    co_return absl::StrCat(programs.capacity());
  if (key == "service.benchmark_cache.set_max_size_in_bytes") {
    OPTGYM_CO_ASSIGN(const int64_t bytes, ReadNumber(parameter, 0, INT64_MAX));
    programs.SetCapacity(std::min(bytes, engine_.limits().compilergym_cache_mb << 20));
    co_return absl::StrCat(programs.capacity());
  }
  co_return Invalid("Unknown parameter: " + Quote(key));
}

}  // namespace optgym::compilergym
