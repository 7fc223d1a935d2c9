#include "client/cc/decider.h"

#include <iostream>
#include <set>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "grpcpp/create_channel.h"
#include "optgym/v1/gym.grpc.pb.h"
#include "service/daemon/api/grpc/channels.h"
#include "service/daemon/api/grpc/translate.h"

namespace optgym {
namespace {

constexpr auto kPatience = std::chrono::seconds(30);

Result<Digests> DigestsOf(LocalBackend& backend) {
  OPTGYM_ASSIGN(const Timestep now, backend.Step({}, {"FunctionNames", "FunctionDigests"}));
  return DigestsByName(std::get<std::string>(now.observations[0].second->Decode()),
                       std::get<Ints>(now.observations[1].second->Decode()).values);
}

// `ends` says whether the environment pauses at decisions, and takes no pipelines.
RequestedAction Requested(const Move& move, bool ends) {
  if (!ends)
    return Action{Action::Kind::kPipeline, 0, move.action, {}, move.functions, move.settings};
  int32_t index = 0;
  return absl::SimpleAtoi(move.action, &index) ? RequestedAction(Action{.index = index})
                                               : NamedAction{move.action};
}

// Has the worker take every decision with an ONNX model.
class OfModel final : public Decider {
 public:
  explicit OfModel(std::string model) : model_(std::move(model)) {}

  Status Play(LocalBackend& backend, const Part& /*part*/) override {
    if (!backend.done()) OPTGYM_TRY(backend.Step({Action{Action::Kind::kFinish, 0, model_}}, {}));
    return {};
  }

 private:
  const std::string model_;
};

// Plays the episode that a search saved for the part. It owns the Sequences.
class OfSequences final : public Decider {
 public:
  explicit OfSequences(Sequences sequences) : sequences_(std::move(sequences)) {
    options = sequences_.options;
    compiler_version = sequences_.compiler_version;
  }

  bool SetsCodeByFunction(const Part& part) const override {
    const auto is_for_code = [&](const auto& setting) {
      const auto row = std::ranges::find(env->spec.settings, setting.first, &SettingSpec::name);
      return row != env->spec.settings.end() && row->for_code;
    };
    return std::ranges::any_of(EntryFor(part)->moves, [&](const Move& move) {
      return !move.functions.empty() && std::ranges::any_of(move.settings, is_for_code);
    });
  }

  bool Watches() const override { return false; }

  Status Play(LocalBackend& backend, const Part& part) override {
    const bool ends = env->spec.max_decision_size > 0;
    const Sequences::Entry& entry = *EntryFor(part);
    Moves moves = entry.moves;
    if (!entry.digests.empty()) {
      OPTGYM_ASSIGN(const Digests now, DigestsOf(backend));
      moves = WithoutChanged(std::move(moves), entry.digests, now);
    }
    std::optional<Digests> present;  // The functions, until a pass may have removed some.
    for (Move& move : moves) {
      if (!move.functions.empty()) {
        if (!present) {
          OPTGYM_ASSIGN(present, DigestsOf(backend));
        }
        std::erase_if(move.functions,
                      [&](const std::string& name) { return !present->contains(name); });
        if (move.functions.empty()) continue;
      }
      if (!move.action.empty()) present.reset();
      const Result<Timestep> step = backend.Step({Requested(move, ends)}, {});
      if (step.ok()) continue;
      const std::string& reason = step.error().reason;
      if (reason != "ILLEGAL_ACTION" && reason != "BAD_INDEX" && reason != "EPISODE_DONE")
        return step.error();
      Warn(part, "no longer fits the file, so the default takes the rest; search it again");
      break;
    }
    if (ends && !backend.done()) OPTGYM_TRY(backend.Step({Action{Action::Kind::kFinish}}, {}));
    return {};
  }

 private:
  const Sequences::Entry* EntryFor(const Part& part) const {
    return part.is_link ? &sequences_.link : sequences_.Find(part.name);
  }

  const Sequences sequences_;
};

// Asks a policy server for the decisions, over one stream for each part. It owns the connection.
class OfServer final : public Decider {
 public:
  Status Connect(const LocalBackend& backend, const std::string& address) {
    stub_ = v1::Policy::NewStub(grpc::CreateCustomChannel(
        address, grpc::InsecureChannelCredentials(), ClientArguments(address)));
    grpc::ClientContext context;
    context.set_deadline(std::chrono::system_clock::now() + kPatience);
    v1::DescribePolicyResponse reply;
    OPTGYM_TRY(FromStatus(stub_->DescribePolicy(&context, {}, &reply)));
    OPTGYM_ASSIGN(env, backend.FindEnv(reply.env()));
    options = {reply.options().begin(), reply.options().end()};
    observations_ = {reply.observations().begin(), reply.observations().end()};
    return {};
  }

  Status Play(LocalBackend& backend, const Part& /*part*/) override {
    if (backend.done()) return {};
    grpc::ClientContext context;
    const auto stream = stub_->Decide(&context);
    if (const Status status = Converse(backend, *stream); !status.ok()) {
      context.TryCancel();
      stream->Finish();
      return status;
    }
    stream->WritesDone();
    OPTGYM_TRY(FromStatus(stream->Finish()));
    if (!backend.done()) OPTGYM_TRY(backend.Step({Action{Action::Kind::kFinish}}, {}));
    return {};
  }

 private:
  Status Converse(LocalBackend& backend,
                  grpc::ClientReaderWriter<v1::Timestep, v1::Action>& stream) const {
    OPTGYM_ASSIGN(Timestep timestep, backend.Step({}, observations_));
    while (timestep.decision) {
      v1::Timestep question;
      Write(timestep, question);
      v1::Action answer;
      if (!stream.Write(question) || !stream.Read(&answer)) break;
      OPTGYM_ASSIGN(timestep, backend.Step({ReadAction(answer)}, observations_));
    }
    return {};
  }

  std::unique_ptr<v1::Policy::Stub> stub_;
  std::vector<std::string> observations_;
};

}  // namespace

Status Decider::Open(LocalBackend& backend, const ServedEnv& in, const Commission& commission,
                     Options own, const Options& settings) const {
  for (const auto& [option, value] : commission.options) {
    if (std::ranges::count(in.spec.options, option, &OptionSpec::name) > 0) own[option] = value;
  }
  for (const auto& [setting, value] : settings)
    absl::StrAppend(&own["settings"], ",", setting, "=", value);
  Program program = commission.program;
  program.unwatched = !Watches();
  return backend.Open(in, own, program);
}

Status Decider::Make(LocalBackend& backend, const Commission& commission, const std::string& wanted,
                     Product& product) {
  OPTGYM_TRY(Open(backend, *env, commission, options, product.settings));
  OPTGYM_TRY(Play(backend, commission.part));
  for (const std::string& notice : std::set(backend.notices().begin(), backend.notices().end()))
    Warn(commission.part, "was not followed in full: " + notice);
  product.settings.clear();
  if (wanted == "Bitcode") {
    OPTGYM_ASSIGN(const std::string flags, backend.Product("Flags"));
    for (const std::string_view flag : absl::StrSplit(flags, ' ', absl::SkipEmpty())) {
      if (flag != "-mllvm")
        product.settings.insert(
            std::pair<std::string, std::string>(absl::StrSplit(flag.substr(1), '=')));
    }
  }
  OPTGYM_ASSIGN(product.bytes, backend.Product(wanted));
  OPTGYM_ASSIGN(const bool warned, backend.HasWarned());
  product.warned |= warned;
  return {};
}

void Decider::Warn(const Part& part, const std::string& what) const {
  std::cerr << "optgym: warning: " << part.name << ": " << name << ' ' << what << '\n';
}

Result<std::unique_ptr<Decider>> SequencesDecider(const LocalBackend& backend,
                                                  const Sequences& sequences) {
  auto decider = std::make_unique<OfSequences>(sequences);
  OPTGYM_ASSIGN(decider->env, backend.FindEnv(sequences.env));
  return {std::move(decider)};
}

Result<std::string> AddModel(const std::string& bytes, const fs::path& folder) {
  std::string name = Sha256(bytes);
  OPTGYM_TRY(WriteFile(folder / (name + ".onnx"), bytes));
  return name;
}

Result<std::unique_ptr<Decider>> ModelDecider(LocalBackend& backend, const fs::path& file,
                                              const fs::path& folder) {
  OPTGYM_ASSIGN(const std::string bytes, ReadFile(file));
  OPTGYM_ASSIGN(const std::string model, AddModel(bytes, folder));
  OPTGYM_ASSIGN(const Inspected purpose, backend.Inspect(folder / (model + ".onnx")));
  if (purpose.env.empty()) {
    return Error{Code::kInvalidArgument, "BAD_MODEL",
                 "it is no policy: its metadata lacks optgym.env"};
  }
  auto decider = std::make_unique<OfModel>(model);
  OPTGYM_ASSIGN(decider->env, backend.FindEnv(purpose.env));
  decider->options = purpose.options;
  return {std::move(decider)};
}

Result<std::unique_ptr<Decider>> ServerDecider(const LocalBackend& backend,
                                               const std::string& address) {
  auto decider = std::make_unique<OfServer>();
  OPTGYM_TRY(decider->Connect(backend, address));
  return {std::move(decider)};
}

}  // namespace optgym
