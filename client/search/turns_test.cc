#include "client/search/turns.h"

#include <array>
#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>

namespace optgym::search {
namespace {

// The seconds that each program gets, if it gains so much in each second. One that gains less than
// nothing fails.
std::array<double, 3> Shares(const std::array<double, 3>& rates) {
  std::array<double, 3> seconds{};
  Turns turns(rates.size(), 30);
  while (const std::optional<Turns::Turn> turn = turns.Next()) {
    const size_t program = turn->program;
    seconds[program] += turn->seconds;
    if (rates[program] >= 0)
      turns.Note(*turn, 10'000, 10'000 - (rates[program] * seconds[program]));
  }
  return seconds;
}

TEST_CASE("Every program gets a turn, and the one that gains gets the rest") {
  const std::array<double, 3> seconds = Shares({0, 20, 0});
  CHECK(seconds[0] == Catch::Approx(10));
  CHECK(seconds[1] == Catch::Approx(70));
  CHECK(seconds[2] == Catch::Approx(10));
}

TEST_CASE("A program that fails gets no second turn") {
  const std::array<double, 3> seconds = Shares({-1, 0, 0});
  CHECK(seconds[0] == Catch::Approx(10));
  CHECK(seconds[1] + seconds[2] == Catch::Approx(80));
}

TEST_CASE("A lone program gets all its time in one turn") {
  Turns turns(1, 30);
  const Turns::Turn turn = turns.Next().value_or(Turns::Turn{});
  CHECK(turn.seconds == 30);
  turns.Note(turn, 100, 50);
  CHECK(!turns.Next());
}

}  // namespace
}  // namespace optgym::search
