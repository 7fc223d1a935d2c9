#include "client/cc/lto_link.h"

#include <algorithm>
#include <array>
#include <functional>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "client/cc/link_inputs.h"
#include "service/base/files/paths.h"
#include "service/sandbox/installation.h"
#include "service/sandbox/spawn.h"

namespace optgym {
namespace {

using LinkWords = std::vector<std::string>;

constexpr std::array kLtoFlags = {"plugin-opt",       "lto",         "thinlto",    "fat-lto",
                                  "load-pass-plugin", "opt-remarks", "save-temps", "mllvm"};
// The module records the first two, and the rest change no code.
constexpr std::array kHarmless = {"plugin-opt=mcpu=",
                                  "plugin-opt=-target-abi=",
                                  "plugin-opt=O",
                                  "lto-O",
                                  "plugin-opt=jobs=",
                                  "thinlto-jobs",
                                  "thinlto-cache",
                                  "plugin-opt=cache-",
                                  "plugin-opt=-function-sections=1",
                                  "plugin-opt=-data-sections=1",
                                  "plugin-opt=-debugger-tune=gdb"};
constexpr const char* kMarker = "${OBJECT}";
// What lld calls the module of full link-time optimisation, after the output's name.
constexpr const char* kMergedModule = ".0.4.opt.bc";

bool StartsWithAny(std::string_view flag, const auto& names) {
  if (!absl::ConsumePrefix(&flag, "--") && !absl::ConsumePrefix(&flag, "-")) return false;
  return std::ranges::any_of(names, [&](const char* name) { return flag.starts_with(name); });
}

bool IsLtoFlag(const std::string& word) {
  return !word.starts_with("-l") && StartsWithAny(word, kLtoFlags);  // -ltoml is a library.
}
bool IsMllvm(const std::string& word) { return word == "-mllvm" || word == "--mllvm"; }
bool IsThinFlag(const std::string& word) { return word.ends_with("-plugin-opt=thinlto"); }
bool IsForWasm(const LinkWords& words) { return words[0].ends_with("wasm-ld"); }

// The flag for LLVM in `words[i]`, or "".
std::string LlvmFlagAt(const LinkWords& words, size_t i) {
  if (i > 0 && IsMllvm(words[i - 1])) return words[i];
  if (StartsWithAny(words[i], kHarmless) ||
      !StartsWithAny(words[i], std::array{"plugin-opt=-", "mllvm="}))
    return "";
  return words[i].substr(words[i].find('=') + 1);
}

LinkWords WithOutput(LinkWords words, const fs::path& output) {
  words.insert(words.end(), {"-o", output});  // The last one holds.
  return words;
}

// ThinLTO never merges its modules. Without its summary, one is an ordinary module.
Status MakeOrdinary(LinkInput::Member& member, const fs::path& folder) {
  const fs::path file = folder / "member.bc";
  OPTGYM_TRY(WriteFile(file, member.bytes));
  OPTGYM_TRY(
      OutputOf({Installation::OfThisProgram().Tool("opt"), "-disable-verify", file, "-o", file}));
  OPTGYM_ASSIGN(member.bytes, ReadFile(file));
  return {};
}

// Runs the first link, on copies of the inputs, since lld leaves files beside a thin module. False
// if there was such a module.
Result<bool> Merge(LinkWords words, std::vector<LinkInput> inputs, bool any_thin,
                   const LtoLink& link) {
  OPTGYM_ASSIGN(const auto scratch, TempFolder::In(link.folder));
  const fs::path& folder = scratch->path();
  for (LinkInput& input : inputs) {
    if (!input.HasBitcode()) continue;
    for (LinkInput::Member& member : input.members) {
      if (any_thin && member.is_bitcode()) OPTGYM_TRY(MakeOrdinary(member, folder));
    }
    OPTGYM_ASSIGN(words[input.position],
                  WriteLinkInput(input, folder / absl::StrCat(input.position)));
  }
  if (IsForWasm(words)) {  // It can't stop before the code generator.
    words.insert(words.end(), {"--save-temps", "--lto-CGO0", "--allow-undefined"});
  } else {
    words.insert(words.end(), {"--save-temps=opt", "--lto-emit-llvm", "--no-demangle",
                               "--why-extract=" + (link.folder / "extracted").native()});
  }
  OPTGYM_TRY(OutputOf(WithOutput(std::move(words), folder / "merged")));
  OPTGYM_ASSIGN(const std::vector<std::string> files, FilesUnder(folder));
  const std::string merged = std::string("merged") + kMergedModule;
  const auto is_thin = [&](const std::string& file) {
    return file.ends_with(".4.opt.bc") && file != merged;
  };
  if (std::ranges::any_of(files, is_thin)) return false;
  if (IsFile(folder / merged)) OPTGYM_TRY(MovePath(folder / merged, link.module()));
  return true;
}

// As in "libc.a(puts.o)".
Result<std::set<std::string>> MembersLinked(const fs::path& folder) {
  std::set<std::string> members;
  if (!IsFile(folder / "extracted")) return members;
  OPTGYM_ASSIGN(const std::string table, ReadFile(folder / "extracted"));
  for (const std::string_view line : absl::StrSplit(table, '\n')) {
    const std::vector<std::string> fields = absl::StrSplit(line, '\t');
    if (fields.size() == 3 && !fields[2].empty()) members.insert(fs::path(fields[1]).filename());
  }
  return members;
}

// The words that stand for `input` in the second link. A library's member may have been linked for
// a call that the optimiser will remove, and may have a constructor or override a weak symbol. So
// those of `linked` are linked again in any case.
Result<LinkWords> WithoutBitcode(LinkInput input, const std::string& word,
                                 std::set<std::string>& linked, const fs::path& folder) {
  const bool had_bitcode =
      std::erase_if(input.members, std::mem_fn(&LinkInput::Member::is_bitcode)) > 0;
  if (input.members.empty()) return LinkWords();
  LinkInput needed{.path = input.path, .is_archive = true};
  for (const LinkInput::Member& member : input.members) {
    if (linked.erase(absl::StrCat(input.path.filename().native(), "(", member.name, ")")) > 0 &&
        std::ranges::count(input.members, member.name, &LinkInput::Member::name) == 1)
      needed.members.push_back(member);
  }
  LinkWords words = {word};
  if (had_bitcode) {
    OPTGYM_ASSIGN(words[0], WriteLinkInput(input, folder));
  }
  if (needed.members.empty()) return words;
  OPTGYM_ASSIGN(const fs::path part, WriteLinkInput(needed, folder / "needed"));
  return LinkWords{"--push-state", "--whole-archive", part, "--pop-state", words[0]};
}

}  // namespace

std::vector<std::string> LtoLink::NotUnderstood(const std::vector<std::string>& words) {
  LinkWords flags;
  for (size_t i = 1; i < words.size(); ++i) {
    const std::string& word = words[i];
    const bool understood = !IsLtoFlag(word) || IsMllvm(word) || IsThinFlag(word) ||
                            StartsWithAny(word, kHarmless) || !LlvmFlagAt(words, i).empty();
    if (!understood || word == "-r" || word == "--relocatable" || word.starts_with('@'))
      flags.push_back(word);
  }
  return flags;
}

Result<std::optional<LtoLink>> LtoLink::Resolve(const std::vector<std::string>& words,
                                                const fs::path& folder, bool optimise) {
  LtoLink link{folder, WithPlainInputs(words)};
  OPTGYM_ASSIGN(std::vector<LinkInput> inputs, FindLinkInputs(link.words));
  const auto first_bitcode = std::ranges::find_if(inputs, &LinkInput::HasBitcode);
  if (first_bitcode == inputs.end()) return {std::nullopt};
  LinkWords first = link.words;
  if (!optimise) first.emplace_back("--lto-O0");
  const bool says_thin = std::ranges::any_of(words, IsThinFlag);
  OPTGYM_ASSIGN(const bool merged, Merge(first, inputs, says_thin, link));
  if (!merged) OPTGYM_TRY(Merge(first, inputs, /*any_thin=*/true, link));
  if (!IsFile(link.module())) return {std::nullopt};  // No member with bitcode was needed.

  OPTGYM_ASSIGN(std::set<std::string> linked, MembersLinked(folder));
  std::vector<LinkWords> groups;
  groups.reserve(link.words.size());
  for (const std::string& word : link.words) groups.push_back({word});
  for (const LinkInput& input : inputs) {
    LinkWords& group = groups[input.position];
    OPTGYM_ASSIGN(group,
                  WithoutBitcode(input, group[0], linked, folder / absl::StrCat(input.position)));
    if (&input == &*first_bitcode) group.insert(group.begin(), kMarker);
  }
  link.words.clear();
  for (const LinkWords& group : groups)
    link.words.insert(link.words.end(), group.begin(), group.end());
  return {std::move(link)};
}

Status LtoLink::Save() const {
  return WriteFile(folder / "link", absl::StrJoin(words, std::string(1, '\0')));
}

Result<LtoLink> LtoLink::Load(const fs::path& folder) {
  OPTGYM_ASSIGN(const std::string text, ReadFile(folder / "link"));
  return LtoLink{folder, absl::StrSplit(text, '\0')};
}

std::vector<std::string> LtoLink::Command(const fs::path& object, const fs::path& output) const {
  LinkWords command = WithoutLtoFlags(words);
  *std::ranges::find(command, kMarker) = object;
  return output.empty() ? command : WithOutput(std::move(command), output);
}

std::vector<std::string> LtoLink::Kind() const {
  bool movable = false;
  for (const std::string& word : words) {
    if (word == "-pie" || word == "--pie" || word == "-shared" || word == "--shared")
      movable = true;
    if (word == "-no-pie" || word == "--no-pie") movable = false;
  }
  return movable ? LinkWords{"-nostdlib", "-pie"} : LinkWords{"-nostdlib"};
}

std::vector<std::string> LtoLink::LlvmFlags() const {
  LinkWords flags;
  for (size_t i = 1; i < words.size(); ++i) {
    if (const std::string flag = LlvmFlagAt(words, i); flag == "-enable-tlsdesc") {
      flags.push_back(flag);
    } else if (!flag.empty()) {
      flags.insert(flags.end(), {"-mllvm", flag});
    }
  }
  return flags;
}

std::vector<std::string> WithoutLtoFlags(const std::vector<std::string>& words) {
  LinkWords kept;
  for (size_t i = 0; i < words.size(); ++i) {
    if (!IsLtoFlag(words[i]) && (i == 0 || !IsMllvm(words[i - 1]))) kept.push_back(words[i]);
  }
  return kept;
}

}  // namespace optgym
