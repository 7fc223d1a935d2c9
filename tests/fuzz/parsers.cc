// libFuzzer on the parsers of the daemon and the command line. $OPTGYM_FUZZ names the one to run.

#include <cmath>
#include <cstdlib>
#include <map>
#include <nlohmann/json.hpp>

#include "absl/strings/str_split.h"
#include "client/cc/job.h"
#include "client/cc/recipe.h"
#include "client/cc/sequences.h"
#include "client/search/pipeline_edits.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "optgym/v1/gym.pb.h"
#include "service/backends/gcc/options/compilers.h"
#include "service/backends/gcc/options/table.h"
#include "service/backends/loops/mlir/payload.h"
#include "service/backends/loops/model/generators.h"
#include "service/backends/loops/model/rules.h"
#include "service/daemon/api/grpc/callers.h"
#include "service/daemon/api/grpc/request_cost.h"
#include "service/daemon/episode/diff.h"
#include "service/datasets/catalog/compiler_flags.h"
#include "service/datasets/catalog/record.h"
#include "service/datasets/catalog/sorted_lines.h"
#include "service/datasets/import/databases.h"
#include "service/datasets/import/words.h"
#include "service/env/protocol.h"
#include "service/env/reward_sum.h"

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

// Each alternative must say whether each knob is on.
void Recipe(std::string_view text) {
  const Result<SizeRecipe> recipe = SizeRecipe::Parse(text);
  const SizeRecipe::Target* target = recipe.ok() ? recipe->For("x86_64-linux-gnu") : nullptr;
  if (target == nullptr) return;
  const std::vector<int64_t> counts(recipe->first[0].size(), 3);
  for (const SizeRecipe::Alternative& each : recipe->AlternativesFor(*target, counts))
    Require(each.size() == recipe->knobs.size());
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

// The estimate must cover at least the parsed message itself.
void RequestCost(std::string_view bytes) {
  google::protobuf::io::ArrayInputStream encoded(bytes.data(), static_cast<int>(bytes.size()), 7);
  v1::PlayRequest request;
  const int64_t cost = CostOfRequest(encoded, *v1::PlayRequest::descriptor());
  if (request.ParseFromString(bytes))
    Require(std::cmp_less_equal(request.SpaceUsedLong(), cost + 1024));
}

void GccHelp(std::string_view text) {
  const gcc::Table table(
      {{gcc::kHelpAtOs, std::string(text)}, {gcc::kHelpOnParams, std::string(text)}});
  for (const gcc::Option& option : table.options())
    Require(option.size() > 0 && !option.Spell(option.size() - 1).empty());
  for (const std::string& word : gcc::SplitFlags(text)) std::ignore = table.Read(word);
}

// The first line names a kernel. A schedule that is taken must be taken again as it is printed.
void Schedule(std::string_view text) {
  const std::pair<std::string_view, std::string_view> lines =
      absl::StrSplit(text, absl::MaxSplits('\n', 1));
  const Result<loops::Kernel> kernel = loops::Generate(absl::StrCat("conv-v0/", lines.first));
  if (!kernel.ok()) return;
  const Result<loops::Schedule> read = loops::Schedule::Parse(lines.second, *kernel);
  if (!read.ok()) return;
  for (const auto style : {loops::Rules::Style::kNest, loops::Rules::Style::kMlir}) {
    const loops::Rules rules{*kernel, style, {"", 16, 32, 2}, true};
    if (const Result<loops::Schedule> settled = rules.Settle(*read); settled.ok())
      Require(*rules.Settle(*loops::Schedule::Parse(settled->Print(*kernel), *kernel)) == *settled);
  }
}

void Linalg(std::string_view text) {
  const Result<loops::Payload> payload = loops::Payload::Read(text, "kernel");
  if (payload.ok())
    Require(
        loops::Rules{payload->kernel, loops::Rules::Style::kMlir, loops::kIsas[0]}.Settle({}).ok());
}

void Sum(std::string_view text) {
  const Result<std::vector<RewardTerm>> terms = ReadRewardSum(text);
  if (!terms.ok()) return;
  for (const RewardTerm& term : *terms) Require(std::isfinite(term.weight) && !term.reward.empty());
}

// A tilde parts the two texts. Only equal ones have no diff.
void Diff(std::string_view text) {
  const std::pair<std::string_view, std::string_view> texts =
      absl::StrSplit(text, absl::MaxSplits('~', 1));
  for (const char* parts : {"", R"(^define (\w*))"}) {
    const Result<std::string> diff = UnifiedDiff("Ir", texts.first, texts.second, parts);
    Require(diff.ok() && diff->empty() == (texts.first == texts.second));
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
  static const Parser parser =
      std::map<std::string, Parser>{
          {"wire", optgym::Wire},         {"flags", optgym::Flags},
          {"words", optgym::Words},       {"tokens", optgym::Tokens},
          {"policy", optgym::Policy},     {"record", optgym::Record},
          {"index", optgym::Index},       {"job", optgym::Job},
          {"database", optgym::Database}, {"edits", optgym::Edits},
          {"gcc", optgym::GccHelp},       {"request", optgym::RequestCost},
          {"schedule", optgym::Schedule}, {"linalg", optgym::Linalg},
          {"sum", optgym::Sum},           {"diff", optgym::Diff},
          {"recipe", optgym::Recipe}}
          .at(std::getenv("OPTGYM_FUZZ"));
  parser({data, size});
  return 0;
}
