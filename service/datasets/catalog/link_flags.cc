#include "service/datasets/catalog/link_flags.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "service/base/names.h"
#include "service/datasets/catalog/compiler_flags.h"

namespace optgym {
namespace {

// The linker's flags, without their dashes and with spaces around each.
constexpr std::string_view kSwitches =
    " Bdynamic Bstatic Bsymbolic Bsymbolic-functions E EL N S X allow-multiple-definition "
    "allow-shlib-undefined allow-undefined as-needed build-id disable-new-dtags discard-all "
    "discard-locals eh-frame-hdr enable-new-dtags end-group export-all export-dynamic "
    "fatal-warnings fix-cortex-a53-843419 gc-sections n nmagic no-as-needed no-dynamic-linker "
    "no-entry no-gc-sections no-pie no-relax no-undefined no-whole-archive nostartfiles nostdlib "
    "omagic pie pop-state push-state relax relax-gp s shared sort-common stack-first start-group "
    "static strip-all strip-debug undefined-version whole-archive x ";
constexpr std::string_view kWithText =
    " O Tbss Tdata Ttext build-id defsym dynamic-linker e entry exclude-libs export h hash-style "
    "icf image-base initial-memory l m pack-dyn-relocs rpath section-start soname sort-section "
    "target2 u undefined unresolved-symbols wrap z ";
constexpr std::string_view kWithPath =
    " L T dynamic-list rpath-link script sysroot version-script ";
// Those that users give to the compiler, with no -Wl.
constexpr std::string_view kOfDriver = " -no-pie -nostartfiles -nostdlib -pie -shared -static ";

bool Lists(std::string_view list, std::string_view name) {
  return !name.empty() && !absl::StrContains(name, ' ') &&
         absl::StrContains(list, " " + std::string(name) + " ");
}

Error RefuseLinkFlag(const std::string& word, const std::string& why) {
  return BadFlag("linker flag " + Quote(word) + " " + why);
}

Status CheckLinkPath(const std::string& word, const std::string& path) {
  if (StaysInside(path) && !absl::StrContains("@=$-", path[0])) return {};
  return RefuseLinkFlag(word, "must name a relative path among the program's own files");
}

// Gives each switch with the dashes that tell it from a flag of one letter, and each value in the
// one form that the linker can't read otherwise.
Result<std::vector<std::string>> ReadLinkWords(const std::vector<std::string>& words) {
  std::vector<std::string> read;
  for (auto next = words.begin(); next != words.end();) {
    const std::string& word = *next++;
    if (!word.starts_with('-')) {
      OPTGYM_TRY(CheckLinkPath(word, word));
      read.push_back(word);
      continue;
    }
    const std::string bare = word.substr(word.starts_with("--") ? 2 : 1);
    if (Lists(kSwitches, bare)) {
      const bool one_dash = bare.size() <= 2 || bare[0] == 'B' || Lists(kOfDriver, "-" + bare);
      read.push_back((one_dash ? "-" : "--") + bare);
      continue;
    }
    auto [name, value] =
        std::pair<std::string, std::string>(absl::StrSplit(bare, absl::MaxSplits('=', 1)));
    const auto is_known = [&] { return Lists(kWithText, name) || Lists(kWithPath, name); };
    if (!is_known() && word.size() > 2 && absl::StrContains("LOTlz", word[1])) {
      name = word.substr(1, 1);
      value = word.substr(2);
    }
    if (!is_known())
      return RefuseLinkFlag(word, "is not allowed; docs/programs.md lists those that are");
    if (bare == name && next != words.end()) value = *next++;
    if (value.empty() || absl::StrContains("@-", value[0]) || value.starts_with("${") ||
        absl::StrContains(value, '\0'))
      return RefuseLinkFlag(word, "needs a value");
    if (Lists(kWithPath, name)) OPTGYM_TRY(CheckLinkPath(word, value));
    if (name == "script") name = "T";
    if (name.size() == 1) {
      read.insert(read.end(), {"-" + name, value});
    } else {
      read.push_back("--" + name + "=" + value);
    }
  }
  return read;
}

}  // namespace

Result<std::vector<std::string>> TakeLinkFlags(std::vector<std::string>& flags) {
  std::vector<std::string> words;
  std::vector<std::string> rest;
  for (auto next = flags.begin(); next != flags.end();) {
    const std::string& flag = *next++;
    const bool is_input = !flag.starts_with('-') && (flag.ends_with(".o") || flag.ends_with(".a"));
    if (std::string_view list = flag; absl::ConsumePrefix(&list, "-Wl,")) {
      for (const std::string_view word : absl::StrSplit(list, ',')) words.emplace_back(word);
    } else if ((flag == "-Xlinker" || flag == "-T" || flag == "-L") && next != flags.end()) {
      if (flag != "-Xlinker") words.push_back(flag);
      words.push_back(*next++);
    } else if (is_input || Lists(kOfDriver, flag) || flag.starts_with("-T") ||
               flag.starts_with("-L")) {
      words.push_back(flag);
    } else {
      rest.push_back(flag);
      if ((flag == "-D" || flag == "-I") && next != flags.end()) rest.push_back(*next++);
    }
  }
  flags = std::move(rest);
  return ReadLinkWords(words);
}

}  // namespace optgym
