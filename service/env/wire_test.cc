#include "catch2/catch_test_macros.hpp"
#include "service/env/protocol.h"

namespace optgym {
namespace {

const Reply kReply =
    Ran{.steps = {{State{~uint64_t{0}, 2, 0, Decision{"pass", 3, {0, 2}, -1}}, "gvn", 4}, {}},
        .observations = {std::string("a\0b", 3), Error{Code::kAborted, "WHY", "how"}}};

TEST_CASE("A message comes back as it was sent") {
  const std::optional<Reply> decoded = wire::Decode<Reply>(wire::Encode(kReply));
  REQUIRE(decoded);
  const Ran& ran = std::get<Ran>(*decoded);
  CHECK(ran.steps.at(0).state->key == ~uint64_t{0});
  CHECK(ran.steps.at(0).state->decision->default_index == -1);
  CHECK(!ran.steps.at(1).state);
  CHECK(std::get<std::string>(ran.observations.at(0)).size() == 3);
  CHECK(wire::Encode(*decoded) == wire::Encode(kReply));
}

TEST_CASE("A message that is cut short, or claims more than it holds, is refused") {
  const std::string bytes = wire::Encode(kReply);
  for (size_t length = 0; length < bytes.size(); ++length)
    CHECK(!wire::Decode<Reply>(bytes.substr(0, length)));
  CHECK(!wire::Decode<std::vector<int64_t>>(wire::Encode(uint64_t{1} << 60)));
}

}  // namespace
}  // namespace optgym
