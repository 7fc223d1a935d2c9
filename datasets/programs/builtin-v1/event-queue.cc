// A discrete-event simulation of a line of work stations, with closures in a priority queue.
#include <deque>
#include <functional>
#include <queue>
#include <tuple>
#include <utility>
#include <vector>

#include "harness.h"

namespace {

class Simulator {
 public:
  uint64_t now() const { return now_; }

  void After(int delay, std::function<void()> action) {
    events_.push({now_ + delay, scheduled_++, std::move(action)});
  }

  void Run() {
    while (!events_.empty()) {
      Event event = events_.top();
      events_.pop();
      check(event.time >= now_, "time runs forwards");
      now_ = event.time;
      event.action();
    }
  }

 private:
  struct Event {
    uint64_t time;
    uint64_t order;
    std::function<void()> action;
    bool operator<(const Event& other) const {
      return std::tie(time, order) > std::tie(other.time, other.order);
    }
  };

  std::priority_queue<Event> events_;
  uint64_t now_ = 0;
  uint64_t scheduled_ = 0;
};

// Serves jobs in order of arrival and passes them on. A job is the time at which it was created.
struct Station {
  void Arrive(uint64_t job) {
    waiting.push_back(job);
    Dispatch();
  }

  void Dispatch() {
    if (idle_workers == 0 || waiting.empty()) return;
    idle_workers--;
    uint64_t job = waiting.front();
    waiting.pop_front();
    simulator->After(1 + rng_below(rng, longest_service), [this, job] {
      idle_workers++;
      Dispatch();
      pass_on(job);
    });
  }

  Simulator* simulator;
  Rng* rng;
  int idle_workers;
  int longest_service;
  std::function<void(uint64_t)> pass_on;
  std::deque<uint64_t> waiting = {};
};

}  // namespace

int main(int argc, char** argv) {
  const int64_t jobs = int64_t{4000} * parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  Simulator simulator;
  int64_t created = 0;
  int64_t finished = 0;
  uint64_t sum = 0;
  auto finish = [&](uint64_t job) {
    finished++;
    sum = mix(sum, simulator.now() - job);
  };
  Station pack{&simulator, &rng, 2, 34, finish};
  Station paint{&simulator, &rng, 8, 140, [&](uint64_t job) { pack.Arrive(job); }};
  Station cut{&simulator, &rng, 3, 50, [&](uint64_t job) { paint.Arrive(job); }};
  std::function<void()> create = [&] {
    cut.Arrive(simulator.now());
    if (++created < jobs) simulator.After(rng_below(&rng, 21), create);
  };
  simulator.After(0, create);
  simulator.Run();
  check(finished == jobs, "every job finishes");
  report("end-time", simulator.now());
  report("checksum", sum);
  return 0;
}
