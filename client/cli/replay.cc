// `optgym replay`: plays saved episodes again, and compares them with their records.

#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/cli/subcommand.h"
#include "client/connection/connection.h"
#include "datasets/paths.h"
#include "datasets/record.h"
#include "google/protobuf/util/json_util.h"
#include "nlohmann/json.hpp"

namespace optgym {
namespace {

using nlohmann::json;
using Stub = v1::Gym::Stub;

constexpr int kEpisodeVersion = 1;
constexpr double kRewardTolerance = 1e-9;

// An episode file. docs/python.md defines it.
struct Record {
  struct Step {
    v1::StepRequest request;
    std::optional<double> reward;
  };

  std::string compiler_version;
  std::optional<v1::AddBenchmarkRequest> program;
  v1::ResetRequest reset;
  std::vector<Step> steps;
  bool terminated = false;
  std::map<std::string, json> checks;
};

Error NoEpisode(const std::string& path, std::string_view why) {
  return {Code::kDataLoss, "BAD_RECORD",
          absl::StrCat(path, " is no episode file: ", why, "; Python's Episode.save writes them")};
}

Result<Record> ReadRecord(const std::string& path) try {
  OPTGYM_ASSIGN(const json file, ReadVersioned(path, kEpisodeVersion));
  if (file.at("format") != "optgym-episode") return NoEpisode(path, "it has another format");
  absl::Status parsed;
  const auto parse = [&](const json& part, google::protobuf::Message& into) {
    parsed.Update(google::protobuf::util::JsonStringToMessage(part.dump(), &into));
  };
  Record record{.compiler_version = file.at("compiler_version"),
                .terminated = file.at("terminated"),
                .checks = file.at("checks")};
  parse({{"env", file.at("env")},
         {"benchmark", file.at("benchmark")},
         {"options", file.at("options")},
         {"rewards", json::array({file.at("reward_space")})}},
        record.reset);
  if (const json program = file.value("program", json()); !program.is_null()) {
    parse(program, record.program.emplace());
  }
  for (const json& step : file.at("steps")) {
    Record::Step& read = record.steps.emplace_back();
    parse({{"actions", step.at("actions")}}, read.request);
    if (const json reward = step.value("reward", json()); !reward.is_null()) {
      read.reward = reward.get<double>();
    }
  }
  if (!parsed.ok()) return NoEpisode(path, parsed.message());
  return record;
} catch (const json::exception& error) {
  return NoEpisode(path, error.what());
}

// These say nothing of whether the episode would replay.
constexpr std::array kNotTheEpisodesFault = {Code::kUnavailable, Code::kCancelled, Code::kNotFound,
                                             Code::kResourceExhausted, Code::kDeadlineExceeded};

Error Differs(const std::string& message) { return {Code::kDataLoss, "REPLAY_DIVERGED", message}; }

Status CheckEnd(const Connection& connection, const Record& record, const std::string& session) {
  v1::ObserveRequest observe;
  observe.set_session(session);
  for (const auto& [name, value] : record.checks) observe.add_observations(name);
  OPTGYM_ASSIGN(const v1::Timestep end, connection.Call(&Stub::Observe, observe));
  for (const auto& [name, recorded] : record.checks) {
    OPTGYM_ASSIGN(const v1::Observation* found, ObservationOf(end, name));
    const json value = found->has_text() ? json(found->text()) : json(found->integer());
    if (value != recorded) {
      return Differs(absl::StrCat(name, " ends as ", value.dump(), ", not ", recorded.dump()));
    }
  }
  if (end.done() == record.terminated) return {};
  return Differs(end.done() ? "the episode ends early" : "the episode does not end");
}

// Gives the total reward.
Result<double> Play(const Connection& connection, const Record& record, const std::string& session,
                    bool exact_reward) {
  double total = 0;
  for (size_t i = 0; i < record.steps.size(); ++i) {
    v1::StepRequest request = record.steps[i].request;
    request.set_session(session);
    const Result<v1::Timestep> timestep = connection.Call(&Stub::Step, request);
    if (!timestep.ok()) {
      if (std::ranges::count(kNotTheEpisodesFault, timestep.error().code) > 0)
        return timestep.error();
      return Differs(absl::StrCat("step ", i + 1, " fails: ", timestep.error().message));
    }
    const auto earned = timestep->rewards().find(record.reset.rewards(0));
    const bool measured = earned != timestep->rewards().end();
    if (measured) total += earned->second;
    const std::optional<double>& recorded = record.steps[i].reward;
    if (!exact_reward || !recorded) continue;
    if (!measured || std::abs(earned->second - *recorded) > kRewardTolerance) {
      return Differs(absl::StrCat("step ", i + 1, " earns ",
                                  measured ? absl::StrCat(earned->second) : "no reward", ", not ",
                                  *recorded));
    }
  }
  OPTGYM_TRY(CheckEnd(connection, record, session));
  return total;
}

Result<double> Replay(const Connection& connection, const Record& record,
                      const v1::Environment& env) {
  v1::ResetRequest reset = record.reset;
  if (record.program) {
    OPTGYM_ASSIGN(const auto added, connection.Call(&Stub::AddBenchmark, *record.program));
    reset.set_benchmark(added.benchmark());
  }
  OPTGYM_ASSIGN(const v1::Timestep start, connection.Call(&Stub::Reset, reset));
  const bool exact_reward = std::ranges::any_of(env.rewards(), [&](const v1::RewardSpace& space) {
    return space.name() == reset.rewards(0) && space.deterministic();
  });
  Result<double> total = Play(connection, record, start.session(), exact_reward);
  v1::CloseRequest close;
  close.set_session(start.session());
  OPTGYM_TRY(connection.Call(&Stub::Close, close));
  return total;
}

// Gives the line to print. Another compiler may differ with no fault in the file.
Result<std::string> Judge(const Connection& connection, const std::string& path) {
  OPTGYM_ASSIGN(const Record record, ReadRecord(path));
  v1::DescribeRequest describe;
  describe.set_env(record.reset.env());
  OPTGYM_ASSIGN(const auto described, connection.Call(&Stub::Describe, describe));
  const v1::Environment& env = described.envs(0);
  const Result<double> total = Replay(connection, record, env);
  if (!total.ok() && total.error().reason != "REPLAY_DIVERGED") return total.error();
  const std::string outcome = total.ok() ? absl::StrFormat("%d steps, %s %g", record.steps.size(),
                                                           record.reset.rewards(0), *total)
                                         : total.error().message;
  if (env.compiler_version() != record.compiler_version) {
    return absl::StrCat("unverified: recorded with ", record.compiler_version, "; with ",
                        env.compiler_version(), ", ", outcome);
  }
  if (!total.ok()) return total.error();
  return "valid: " + outcome;
}

Status ReplayAll(const std::vector<std::string>& given) {
  std::vector<std::string> paths;
  for (const fs::path path : given) {
    if (!IsFolder(path)) {
      paths.push_back(path);
      continue;
    }
    OPTGYM_ASSIGN(const std::vector<std::string> names, FilesUnder(path));
    for (const std::string& name : names) {
      if (name.ends_with(".json")) paths.push_back(path / name);
    }
  }
  if (paths.empty()) return BadFlag("name episode files, or folders that hold some; see --help");
  OPTGYM_ASSIGN(const Connection connection, Connection::Open());
  int invalid = 0;
  for (const std::string& path : paths) {
    const Result<std::string> verdict = Judge(connection, path);
    absl::PrintF("%s: %s\n", path, verdict.ok() ? *verdict : "failed: " + verdict.error().message);
    invalid += verdict.ok() ? 0 : 1;
  }
  if (invalid == 0) return {};
  return Differs(absl::StrCat(invalid, " of ", paths.size(), " episodes failed"));
}

}  // namespace

Subcommand ReplayCommand() {
  return {"replay",
          "EPISODE...",
          "Plays saved episodes again, and checks their rewards and last state.",
          __FILE__,
          Connection::Flags(),
          ReplayAll};
}

}  // namespace optgym
