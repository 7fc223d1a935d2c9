// libFuzzer on the parsers of the daemon and the command line. $OPTGYM_FUZZ names the one to run.

#include <cstdlib>
#include <map>
#include <nlohmann/json.hpp>

#include "absl/strings/str_split.h"
#include "client/cc/job.h"
#include "client/cc/sequences.h"
#include "client/search/pipeline_edits.h"
#include "service/daemon/api/grpc/callers.h"
#include "service/datasets/catalog/compiler_flags.h"
#include "service/datasets/catalog/record.h"
#include "service/datasets/catalog/sorted_lines.h"
#include "service/datasets/import/databases.h"
#include "service/datasets/import/words.h"
#include "service/env/protocol.h"

namespace optgym {
namespace {

void Require(bool condition) {
  if (!condition) std::abort();
}

template <typename Message>
void RoundTrip(std::string_view bytes) {
  const std::optional<Message> message = wire::Decode<Message>(bytes);
  if (!message) return;
  const std::string again = wire::Encode(*message);
  Require(wire::Encode(wire::Decode<Message>(again).value()) == again);
}

void Wire(std::string_view bytes) {
  RoundTrip<Reply>(FirstFrame(bytes).value_or(bytes));
  RoundTrip<Request>(bytes);
  RoundTrip<Observation>(bytes);
}

// Whatever is let through must not name a place outside the program's folder.
void Flags(std::string_view text) {
  const Result<CompilerFlags> flags = ReadCompilerFlags(absl::StrSplit(text, '\n'));
  if (!flags.ok()) return;
  for (const std::string& flag : flags->compile) {
    Require(flag.starts_with('-') && !flag.starts_with("-X"));
    Require(!flag.starts_with("-I") || StaysInside(flag.substr(2)));
  }
}

void Words(std::string_view text) {
  std::ignore = SplitWords(text);
  ReadMakeRule(text);
}

void Tokens(std::string_view text) { std::ignore = ReadTokens(text); }

void Policy(std::string_view text) {
  if (const Result<Sequences> policy = Sequences::Parse(text); policy.ok()) policy->Find("a/b.c");
}

void Record(std::string_view text) {
  const Result<Benchmark> benchmark = FromRecord(nlohmann::json::parse(text, nullptr, false));
  if (benchmark.ok()) Require(FromRecord(ToRecord(*benchmark)).ok());
}

void Index(std::string_view text) {
  for (SortedLines lines(text, text.substr(0, 2)); !lines.done(); lines.Next()) {
    Require(lines.key().size() + lines.value().size() <= text.size());
  }
}

void Job(std::string_view text) {
  const std::optional<DriverJob> job = DriverJob::Read(text);
  if (!job || !job->Compiles()) return;
  job->options();
  job->NotUnderstoodBy({.stage = Stage::kOptimiser});
  job->Front("a.bc", /*optimise=*/false);
  job->Back("a.bc");
}

void Database(std::string_view text) {
  static const auto folder = TempFolder::In(fs::temp_directory_path());
  for (const std::string_view name :
       {kCorpusDescription, std::string_view("compile_commands.json")}) {
    Require(WriteFile((*folder)->path() / name, text).ok());
    std::ignore = ReadDatabase((*folder)->path() / name);
  }
}

void Edits(std::string_view text) {
  Chance chance(text.size());
  search::EditPipeline(std::string(text), {"function(gvn)", "globaldce"}, {}, chance);
}

}  // namespace
}  // namespace optgym

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using Parser = void (*)(std::string_view);
  static const Parser parser = std::map<std::string, Parser>{
      {"wire", optgym::Wire},     {"flags", optgym::Flags},   {"words", optgym::Words},
      {"tokens", optgym::Tokens}, {"policy", optgym::Policy}, {"record", optgym::Record},
      {"index", optgym::Index},   {"job", optgym::Job},       {"database", optgym::Database},
      {"edits", optgym::Edits}}.at(std::getenv("OPTGYM_FUZZ"));
  parser({data, size});
  return 0;
}
