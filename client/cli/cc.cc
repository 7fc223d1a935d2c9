// `optgym cc` and `optgym c++`. All but their first flags are clang's, so Abseil reads none.

#include <algorithm>
#include <cstdlib>

#include "client/cc/driver.h"
#include "client/cli/subcommand.h"

namespace optgym {
namespace {

constexpr const char* kArguments = "[--policy FILE | --policy-server ADDRESS]... CLANG-ARGUMENTS";

template <bool kCxx>
Status Compile(const std::vector<std::string>& words) {
  BuildCommand command{.cxx = kCxx};
  auto word = words.begin();
  for (; word != words.end(); ++word) {
    const std::string flag = word->substr(0, word->find('='));
    if (flag != "--policy" && flag != "--policy-server") break;
    const bool apart = flag == *word;
    if (apart && ++word == words.end()) return BadFlag(flag + " needs a value");
    command.policies.push_back({flag != "--policy", word->substr(apart ? 0 : flag.size() + 1)});
  }
  command.arguments = {word, words.end()};
  if (std::any_of(word, words.end(),
                  [](const std::string& each) { return each.starts_with("--policy"); })) {
    return BadFlag("--policy and --policy-server must come before clang's arguments");
  }
  OPTGYM_ASSIGN(const int status, Drive(command));
  if (status != 0) std::exit(status);  // clang has said why.
  return {};
}

}  // namespace

Subcommand CcCommand() {
  return {"cc", kArguments, "Stands in for clang, with a policy's decisions.",
          "",   {},         Compile<false>};
}

Subcommand CxxCommand() {
  return {"c++", kArguments, "The same for clang++.", "", {}, Compile<true>};
}

}  // namespace optgym
