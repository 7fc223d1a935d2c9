// A client quick enough to keep the daemon busy while taking little of its cores.
//
// load play|hold|regalloc|evaluate ADDRESS BENCHMARK EPISODES prints the seconds taken, and then
// the number of each episode that had an error. EPISODES has a line of action indices for each.
//   play      64 sessions at a time over Play, one action a Step
//   hold      the same, but no session is closed
//   regalloc  the same as play, in llvm-regalloc; the index -1 stands for `default`
//   evaluate  one Evaluate for each generation, in order; an empty line ends a generation

#include <chrono>
#include <fstream>
#include <iostream>
#include <iterator>
#include <set>
#include <sstream>

#include "grpcpp/create_channel.h"
#include "optgym/v1/gym.grpc.pb.h"

namespace optgym {
namespace {

using Episodes = std::vector<std::vector<int>>;

constexpr size_t kSessions = 64;

bool regalloc = false;

void AskForTheUsual(const std::string& benchmark, auto& request) {
  request.set_env(regalloc ? "llvm-regalloc" : "llvm-passes");
  request.set_benchmark(benchmark);
  request.add_observations(regalloc ? "Range" : "Autophase");
  request.add_rewards(regalloc ? "SpillWeight" : "IrInstructionCount");
}

// An item's id is its episode's number.
grpc::Status Play(v1::Gym::Stub& stub, const std::string& benchmark, const Episodes& episodes,
                  bool close, std::set<size_t>& failed) {
  grpc::ClientContext context;
  const auto stream = stub.Play(&context);
  std::vector<std::string> sessions(episodes.size());
  std::vector<size_t> sent(episodes.size());
  v1::PlayRequest batch;
  size_t started = 0;
  size_t waiting = 0;
  const auto add = [&](size_t episode) {
    ++waiting;
    v1::PlayItem* item = batch.add_items();
    item->set_id(episode);
    return item;
  };
  const auto start_next = [&] {
    if (started < episodes.size()) AskForTheUsual(benchmark, *add(started++)->mutable_reset());
  };
  for (size_t i = 0; i < kSessions; ++i) start_next();
  for (v1::PlayResponse results; waiting > 0;) {
    if ((!batch.items().empty() && !stream->Write(batch)) || !stream->Read(&results)) break;
    batch.Clear();
    for (const v1::PlayResult& result : results.items()) {
      --waiting;
      const size_t episode = result.id();
      if (result.has_error() || !result.timestep().errors().empty()) failed.insert(episode);
      if (sessions[episode].empty()) sessions[episode] = result.timestep().session();
      const size_t next = sent[episode]++;
      if (next < episodes[episode].size()) {
        v1::StepRequest* step = add(episode)->mutable_step();
        step->set_session(sessions[episode]);
        const int index = episodes[episode][next];
        index < 0 ? step->add_actions()->set_name("default")
                  : step->add_actions()->set_index(index);
      } else if (next == episodes[episode].size()) {
        if (close) add(episode)->mutable_close()->set_session(sessions[episode]);
        start_next();
      }
    }
  }
  stream->WritesDone();
  return stream->Finish();
}

grpc::Status Evaluate(v1::Gym::Stub& stub, const std::string& benchmark, const Episodes& episodes,
                      std::set<size_t>& failed) {
  for (size_t episode = 0; episode < episodes.size(); ++episode) {
    v1::EvaluateRequest request;
    AskForTheUsual(benchmark, request);
    const size_t first = episode;
    for (; episode < episodes.size() && !episodes[episode].empty(); ++episode) {
      v1::Candidate* candidate = request.add_candidates();
      for (const int index : episodes[episode]) candidate->add_actions()->set_index(index);
    }
    grpc::ClientContext context;
    const auto results = stub.Evaluate(&context, request);
    for (v1::EvaluateResponse result; results->Read(&result);) {
      if (result.has_error() || !result.errors().empty()) failed.insert(first + result.index());
    }
    if (grpc::Status status = results->Finish(); !status.ok()) return status;
  }
  return grpc::Status::OK;
}

int Main(const std::string& mode, const std::string& address, const std::string& benchmark,
         const std::string& path) {
  regalloc = mode == "regalloc";
  Episodes episodes;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::istringstream indices(line);
    episodes.emplace_back(std::istream_iterator<int>(indices), std::istream_iterator<int>());
  }
  const auto stub =
      v1::Gym::NewStub(grpc::CreateChannel(address, grpc::InsecureChannelCredentials()));
  std::set<size_t> failed;
  const auto start = std::chrono::steady_clock::now();
  const grpc::Status status = mode == "evaluate"
                                  ? Evaluate(*stub, benchmark, episodes, failed)
                                  : Play(*stub, benchmark, episodes, mode != "hold", failed);
  std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  for (const size_t episode : failed) std::cout << ' ' << episode;
  std::cout << '\n';
  std::cerr << status.error_message();
  return status.ok() ? 0 : 1;
}

}  // namespace
}  // namespace optgym

int main(int argc, char** argv) {
  return argc == 5 ? optgym::Main(argv[1], argv[2], argv[3], argv[4]) : 2;
}
