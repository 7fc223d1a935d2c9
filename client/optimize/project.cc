#include "client/optimize/project.h"

#include <algorithm>
#include <ranges>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "client/cc/link_inputs.h"
#include "client/cc/sizes.h"
#include "client/optimize/binaries.h"
#include "client/search/candidate.h"
#include "service/base/files/paths.h"
#include "service/base/names.h"
#include "service/sandbox/installation.h"
#include "service/sandbox/spawn.h"

namespace optgym::optimize {
namespace {

using search::Clock;
using search::SecondsSince;

constexpr size_t kLinesShown = 15;
// A command is taken to hang once it has run this much longer than it first did.
constexpr double kPatienceFactor = 10;
constexpr double kPatienceSeconds = 20;
constexpr int kTimedOut = 124;  // The status of `timeout`.

Error BadBuild(const char* reason, const std::string& message) {
  return {Code::kFailedPrecondition, reason, message};
}

bool IsPlainInShell(char c) { return absl::ascii_isalnum(c) || absl::StrContains("/._-+", c); }

// Build systems split $CC at its spaces, each in its own way, so no word of it may need quotes.
std::string CompilerCommand(const char* driver, const fs::path& policy, const std::string& gcc) {
  const fs::path program = Installation::OfThisProgram().root / "bin/optgym";
  const fs::path on_path = FindOnPath("optgym");
  std::string where = policy;
  if (!std::ranges::all_of(where, IsPlainInShell)) {
    where = "file://";
    for (const char c : policy.native())
      where += IsPlainInShell(c) ? std::string(1, c)
                                 : absl::StrFormat("%%%02X", static_cast<uint8_t>(c));
  }
  const bool by_name = !on_path.empty() && RealPath(on_path) == RealPath(program);
  return absl::StrCat(by_name ? "optgym" : program.native(), " ", driver,
                      gcc.empty() ? "" : " --gcc=", gcc, " --policy=", where);
}

Status RemoveIf(const fs::path& path, bool (*is_ours)(std::string_view)) {
  const Result<std::string> bytes = ReadFile(path);
  std::error_code error;
  if (bytes.ok() && is_ours(*bytes)) fs::remove(path, error);
  return error ? FileError("remove", path, error) : Status();
}

fs::path ListFor(const Request& request, std::vector<std::string> key) {
  key.push_back(RealPath("."));
  return fs::path(request.data_dir) / "outputs" / Sha256(absl::StrJoin(key, std::string(1, '\0')));
}

Status WriteList(const fs::path& list, const std::set<std::string>& paths) {
  return ReplaceFile(list, absl::StrJoin(paths, std::string(1, '\0')));
}

// What the commands have made. With `link`, only what has gone into that.
std::set<std::string> OutputsOf(const std::vector<Record>& records, const Record* link = nullptr) {
  const std::set<std::string> linked = link != nullptr ? link->Digests() : std::set<std::string>();
  std::set<std::string> paths;
  for (const Record& record : records) {
    for (const Record::Source& source : record.sources) {
      if (link == nullptr || linked.contains(source.digest)) paths.insert(source.object);
    }
    if (record.linked.empty() || (link != nullptr && link != &record)) continue;
    paths.insert(record.linked);
    // make may not miss the objects of a library that is up to date.
    for (const Record::Input& input : record.inputs) {
      if (input.is_archive && input.is_all_ours) paths.insert(input.path);
    }
  }
  return paths;
}

bool IsCompiledOrLibrary(std::string_view bytes) { return IsCompiled(bytes) || IsArchive(bytes); }

// The source files that `records` compile, or those of them whose objects `link` has.
std::set<std::string> SourcesOf(const std::vector<Record>& records, const Record* link = nullptr) {
  const std::set<std::string> linked = link != nullptr ? link->Digests() : std::set<std::string>();
  std::set<std::string> paths;
  for (const Record& record : records) {
    for (const Record::Source& source : record.sources) {
      if (!source.word.empty() && (link == nullptr || linked.contains(source.digest)))
        paths.insert(RealPath(fs::path(record.directory) / source.word));
    }
  }
  return paths;
}

bool IsLibtools(std::string_view bytes) {
  const std::string_view first = bytes.substr(0, bytes.find('\n'));
  return first.ends_with(" - a libtool object file") ||
         first.ends_with(" - a libtool library file");
}

}  // namespace

Project::Project(const Request& request, fs::path folder)
    : request_(request),
      folder_(std::move(folder)),
      binary_(RealPath(request.binary)),
      list_for_commands_(ListFor(request, {request.build, request.test})),
      list_for_binary_(ListFor(request, {binary_})) {}

std::string Project::NameOf(const fs::path& source) {
  const fs::path whole = RealPath(source);
  return whole.lexically_relative(CommonFolder(RealPath("."), whole.parent_path()));
}

std::map<std::string, std::string> Project::EnvironmentFor(const fs::path& records) const {
  return {{"CC", CompilerCommand("cc", RealPath(request_.save), request_.gcc)},
          {"CXX", CompilerCommand("c++", RealPath(request_.save), request_.gcc)},
          {kRecordVariable, records},
          {"CCACHE_DISABLE", "1"}};  // A command that it answers would not be recorded.
}

std::string Project::BuildLine() const {
  const auto environment = EnvironmentFor("");
  return absl::StrCat("CC=", ForShell(environment.at("CC")),
                      " CXX=", ForShell(environment.at("CXX")), " sh -c ",
                      ForShell(request_.build));
}

Result<std::optional<std::string>> Project::Run(const std::string& command,
                                                std::map<std::string, std::string> environment,
                                                double limit) const {
  std::vector<std::string> words = {"/bin/sh", "-c", command};
  // `timeout` ends the command's children too, and keeps Ctrl-C from them.
  if (limit > 0)
    words.insert(words.begin(), {"timeout", "--kill-after=2", absl::StrFormat("%.0f", limit)});
  const fs::path log = folder_ / "log";
  OPTGYM_ASSIGN(const int status, Spawn(words, {.errors = log,
                                                .output = log,
                                                .input = "/dev/null",
                                                .environment = std::move(environment)}));
  if (status == 0) return {std::nullopt};
  if (limit > 0 && status == kTimedOut)
    return {absl::StrFormat("it had not ended after %.0f s", limit)};
  OPTGYM_ASSIGN(const std::string printed, ReadFile(log));
  const std::vector<std::string_view> lines = absl::StrSplit(printed, '\n', absl::SkipWhitespace());
  std::string ending = absl::StrCat("it exited with status ", status);
  for (const std::string_view line : std::span(lines).last(std::min(lines.size(), kLinesShown)))
    absl::StrAppend(&ending, "\n    ", line);
  return {std::move(ending)};
}

Status Project::Learn(const Sequences& blank) {
  for (const fs::path& path : {list_for_commands_, list_for_binary_}) {
    if (const Result<std::string> list = ReadFile(path); list.ok())
      outputs_.merge(std::set<std::string>(absl::StrSplit(*list, '\0', absl::SkipEmpty())));
  }
  OPTGYM_TRY(RemoveOutputs());
  const fs::path records = folder_ / "first";
  OPTGYM_TRY(blank.Save(records / kRecordedPolicy));
  const Clock::time_point began = Clock::now();
  OPTGYM_ASSIGN(auto failure, Run(request_.build, EnvironmentFor(records), 0));
  OPTGYM_TRY(RememberOutputs(records));
  if (failure)
    return BadBuild("BUILD_FAILED",
                    absl::StrCat("the build fails as it is, with ",
                                 request_.gcc.empty() ? "clang" : "GCC", ": ", *failure));
  OPTGYM_ASSIGN(records_, Record::ReadAll(records));
  OPTGYM_TRY(FindLink());
  if (!request_.test.empty()) {
    OPTGYM_ASSIGN(failure, Run(request_.test, EnvironmentFor(records), 0));
    OPTGYM_TRY(RememberOutputs(records));
    if (failure)
      return BadBuild("TEST_FAILED", "--test fails before anything has been changed: " + *failure);
    OPTGYM_ASSIGN(records_, Record::ReadAll(records));
  }
  patience_ = kPatienceSeconds + (kPatienceFactor * SecondsSince(began));
  built_ = blank;
  return {};
}

Status Project::FindLink() {
  if (std::ranges::all_of(records_, [](const Record& each) { return each.sources.empty(); })) {
    return BadBuild("CC_IGNORED",
                    "the build compiled nothing with $CC or $CXX. Either it ignores them, or it "
                    "was up to date: "
                    "clean it, and remove any folder that was configured for another compiler. If "
                    "a Makefile sets CC itself, use "
                    "--build 'make CC=\"$CC\" CXX=\"$CXX\"'");
  }
  std::set<std::string> linked;
  for (const Record& record : records_) {
    if (IsFile(record.linked)) linked.insert(NameOf(record.linked));
  }
  const std::string others = linked.empty() ? "" : "; they linked " + absl::StrJoin(linked, ", ");
  if (!IsFile(binary_))
    return BadBuild("NO_BINARY", "the build did not make " + Quote(request_.binary) +
                                     absl::StrReplaceAll(others, {{"; they", "; it"}}));
  const Result<int64_t> size = SizeOf(binary_);
  first_size_ = size.ok() ? *size : -1;
  // The build may have moved, copied or stripped what it linked.
  const auto is_copy = [&](const Record& record) {
    if (record.linked.empty()) return false;
    const Result<int64_t> its = SizeOf(record.linked);
    return its.ok() ? *its == first_size_ : false;
  };
  const auto latest = std::views::reverse(records_);
  auto found = std::ranges::find(latest, binary_.native(), &Record::linked);
  if (found == latest.end()) found = std::ranges::find_if(latest, is_copy);
  if (found == latest.end() || !size.ok())
    return BadBuild("NO_BINARY", Quote(request_.binary) +
                                     " was not linked by $CC or $CXX in this build" + others);
  link_ = latest.end() - found - 1;
  if (link().sources.empty() && link().inputs.empty())
    return BadBuild("CC_IGNORED",
                    "no object of " + Quote(request_.binary) +
                        " was compiled with $CC or $CXX in this build; clean it first");
  outputs_.insert(binary_);
  std::set<std::string> own = OutputsOf(records_, &link());
  own.insert(binary_);
  return WriteList(list_for_binary_, own);
}

Status Project::RememberOutputs(const fs::path& records) {
  OPTGYM_ASSIGN(const std::vector<Record> all, Record::ReadAll(records));
  outputs_.merge(OutputsOf(all));
  std::erase_if(outputs_, [](const std::string& path) { return !IsFile(path); });
  return WriteList(list_for_commands_, outputs_);
}

Status Project::RemoveOutputs() const {
  for (const fs::path path : outputs_) {
    OPTGYM_TRY(RemoveIf(path, IsCompiledOrLibrary));
    // make knows only these files of libtool's, and not those that they stand for.
    const fs::path folder = path.parent_path().filename() == ".libs"
                                ? path.parent_path().parent_path()
                                : path.parent_path();
    for (const char* ending : {".lo", ".la"})
      OPTGYM_TRY(RemoveIf(folder / path.filename().replace_extension(ending), IsLibtools));
  }
  return {};
}

Status Project::Write(const Sequences& policy, const fs::path& path) const {
  const fs::path profile = RealPath(path).parent_path() / policy.build.profile;
  if (policy.build.Has("profile") && !IsFile(profile))
    OPTGYM_TRY(CopyFile(profiles() / policy.build.profile, profile));
  return policy.Save(path);
}

Status Project::CheckRebuilt(const fs::path& records) const {
  OPTGYM_ASSIGN(const std::vector<Record> all, Record::ReadAll(records));
  const std::set<std::string> again = SourcesOf(all);
  for (const std::string& source : SourcesOf(records_, &link())) {
    if (again.contains(source) || !IsFile(source)) continue;
    return BadBuild("NOT_REBUILT", "the build did not compile " + NameOf(source) +
                                       " again when its object was gone; start --build with a step "
                                       "that cleans, as in 'make clean && make'");
  }
  return {};
}

Result<std::optional<std::string>> Project::Try(const Sequences& policy) {
  built_.reset();
  OPTGYM_TRY(RemoveOutputs());
  OPTGYM_ASSIGN(const auto records, TempFolder::In(folder_));
  OPTGYM_TRY(Write(policy, records->path() / kRecordedPolicy));
  const auto environment = EnvironmentFor(records->path());
  OPTGYM_ASSIGN(auto failure, Run(request_.build, environment, patience_));
  const char* what = "the build fails: ";
  if (!failure && !IsFile(binary_)) failure = "it does not make " + Quote(request_.binary);
  if (!failure) OPTGYM_TRY(CheckRebuilt(records->path()));
  if (!failure && !request_.test.empty()) {
    what = "--test fails: ";
    OPTGYM_ASSIGN(failure, Run(request_.test, environment, patience_));
  }
  OPTGYM_TRY(RememberOutputs(records->path()));
  outputs_.insert(binary_);
  if (failure) return {what + *failure};
  built_ = policy;
  return {std::nullopt};
}

Result<double> Project::Time(const fs::path& binary,
                             const std::map<std::string, std::string>& environment) {
  built_.reset();
  OPTGYM_TRY(RemoveIf(binary_, IsCompiled));
  OPTGYM_TRY(CopyFile(binary, binary_));
  const Clock::time_point began = Clock::now();
  OPTGYM_ASSIGN(const auto failure, Run(request_.bench, environment, bench_patience_));
  const double seconds = SecondsSince(began);
  if (failure) return BadBuild("BENCH_FAILED", "--bench fails: " + *failure);
  if (bench_patience_ == 0) bench_patience_ = kPatienceSeconds + (kPatienceFactor * seconds);
  return seconds;
}

}  // namespace optgym::optimize
