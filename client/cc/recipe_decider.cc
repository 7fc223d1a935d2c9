#include "client/cc/recipe_decider.h"

#include <limits>

#include "absl/strings/str_split.h"
#include "client/cc/sizes.h"

namespace optgym {
namespace {

// A function with a body.
struct Function {
  std::string name;
  size_t row = 0;  // In FunctionNames.
  std::vector<SizeRecipe::Alternative> alternatives;
  size_t best = 0;
  int64_t bytes = std::numeric_limits<int64_t>::max();  // Of the best.
};

// An episode's object, and the observation that the build asks for, which may be the same.
struct Made {
  std::string object;
  std::string wanted;
};

Result<Made> Conclude(LocalBackend& backend, const std::string& wanted) {
  std::optional<Value> other;
  if (wanted != kObjectObservation) {
    OPTGYM_ASSIGN(other, backend.Try({}, wanted));
  }
  OPTGYM_ASSIGN(const std::string object, backend.Product(kObjectObservation));
  return Made{object, other ? std::string(other->AsBytes()) : object};
}

// Inlines with the recipe's model, and gives each function the smallest of its alternatives. For a
// source file it makes clang's object too, and keeps the smaller. A link must compare for itself.
class OfRecipe final : public Decider {
 public:
  OfRecipe(const SizeRecipe& recipe, std::string inliner, const ServedEnv& passes, fs::path folder)
      : recipe_(recipe),
        inliner_(std::move(inliner)),
        passes_(passes),
        folder_(std::move(folder)) {}

  bool Watches() const override { return false; }
  bool KeepsTheSmaller() const override { return true; }

  Status Make(LocalBackend& backend, const Commission& commission, const std::string& wanted,
              Product& product) override {
    OPTGYM_TRY(Open(backend, *env, commission, {}, {}));
    OPTGYM_ASSIGN(const Timestep start, backend.Step({}, {"Triple"}));
    const std::string triple(start.observations[0].second->AsBytes());
    target_ = recipe_.For(triple);
    if (target_ == nullptr)
      return Error{Code::kInvalidArgument, "BAD_MODEL", "it has nothing for " + triple};
    Made best;
    if (commission.part.is_link) {
      OPTGYM_ASSIGN(best, Ours(backend, commission, wanted));
    } else {
      if (!backend.done()) OPTGYM_TRY(backend.Step({Action{Action::Kind::kFinish}}, {}));
      OPTGYM_ASSIGN(best, Conclude(backend, wanted));
      OPTGYM_ASSIGN(product.warned, backend.HasWarned());
      const Status status = Improve(backend, commission, wanted, best);
      if (!status.ok() && status.error().code == Code::kInvalidArgument) return status;
      if (!status.ok()) Warn(commission.part, "is not used, because " + status.error().message);
    }
    product.bytes = std::move(best.wanted);
    return {};
  }

 private:
  Status Improve(LocalBackend& backend, const Commission& commission, const std::string& wanted,
                 Made& best) {
    OPTGYM_ASSIGN(Made ours, Ours(backend, commission, wanted));
    OPTGYM_TRY(WriteFile(folder_ / "stock.o", best.object));
    OPTGYM_TRY(WriteFile(folder_ / "ours.o", ours.object));
    OPTGYM_ASSIGN(const auto sizes, SizesOf({folder_ / "ours.o", folder_ / "stock.o"}));
    if (sizes[0].total() < sizes[1].total()) best = std::move(ours);
    return {};
  }

  Result<Made> Ours(LocalBackend& backend, Commission commission, const std::string& wanted) {
    OPTGYM_TRY(Open(backend, *env, commission, {}, target_->settings));
    if (!backend.done()) OPTGYM_TRY(backend.Step({Action{Action::Kind::kFinish, 0, inliner_}}, {}));
    OPTGYM_ASSIGN(const std::string inlined, backend.Product("Bitcode"));
    commission.program.files.front().path = folder_ / "inlined.bc";
    OPTGYM_TRY(WriteFile(folder_ / "inlined.bc", inlined));
    OPTGYM_TRY(Open(backend, passes_, commission, {}, target_->settings));
    OPTGYM_TRY(Play(backend, commission.part));
    return Conclude(backend, wanted);
  }

  Status Play(LocalBackend& backend, const Part& /*part*/) override {
    OPTGYM_ASSIGN(std::vector<Function> functions, FunctionsOf(backend));
    const size_t count = functions.empty() ? 0 : functions[0].alternatives.size();
    for (size_t number = 0; count > 1 && number < count; ++number) {
      const std::vector<Action> actions =
          ActionsFor(functions, [&](const Function&) { return number; });
      OPTGYM_ASSIGN(const Value value, backend.Try(actions, "CodeSizeParts"));
      const std::vector<int64_t> parts = std::get<Ints>(value.Decode()).values;
      OPTGYM_TRY(KeepSmaller(functions, number, parts));
    }
    for (const Action& action : ActionsFor(functions, std::mem_fn(&Function::best)))
      OPTGYM_TRY(backend.Step({action}, {}));
    return {};
  }

  // Passes add declarations, which come last, and remove no function.
  static Status KeepSmaller(std::vector<Function>& functions, size_t number,
                            const std::vector<int64_t>& parts) {
    for (Function& function : functions) {
      if (function.row >= parts.size())
        return Error{Code::kInvalidArgument, "BAD_MODEL", "one of its knobs removes functions"};
      if (parts[function.row] >= function.bytes) continue;
      function.best = number;
      function.bytes = parts[function.row];
    }
    return {};
  }

  Result<std::vector<Function>> FunctionsOf(LocalBackend& backend) const {
    OPTGYM_ASSIGN(const Timestep listed, backend.Step({}, {"FunctionNames", "FunctionDigests"}));
    const std::vector<std::string> names =
        absl::StrSplit(listed.observations[0].second->AsBytes(), '\n');
    const std::vector<int64_t> digests =
        std::get<Ints>(listed.observations[1].second->Decode()).values;
    std::vector<std::vector<int64_t>> counts(digests.size());
    OPTGYM_ASSIGN(const Timestep seen, backend.Step({}, recipe_.observations));
    for (const auto& [observation, value] : seen.observations) {
      const Observation decoded = value->Decode();
      const auto* table = std::get_if<Ints>(&decoded);
      for (size_t i = 0; table != nullptr && !counts.empty() && i < table->values.size(); ++i)
        counts[i * counts.size() / table->values.size()].push_back(table->values[i]);
    }
    std::vector<Function> functions;
    for (size_t row = 0; row < digests.size(); ++row) {
      // No action can name a function whose name is empty, or is printed with escapes.
      if (digests[row] == 0 || names[row].empty() || names[row].find('\\') != std::string::npos)
        continue;
      if (counts[row].size() != recipe_.first[0].size())
        return Error{Code::kInvalidArgument, "BAD_MODEL",
                     "its observations do not fit its weights"};
      functions.push_back({names[row], row, recipe_.AlternativesFor(*target_, counts[row])});
    }
    std::ranges::sort(functions, {}, &Function::name);
    return functions;
  }

  // `which` gives the number of a function's alternative.
  std::vector<Action> ActionsFor(const std::vector<Function>& functions,
                                 const std::function<size_t(const Function&)>& which) const {
    std::vector<Action> actions;
    for (size_t knob = 0; knob < recipe_.knobs.size(); ++knob) {
      Action action{.kind = Action::Kind::kPipeline,
                    .text = recipe_.knobs[knob].action,
                    .settings = recipe_.knobs[knob].settings};
      for (const Function& function : functions) {
        if (function.alternatives[which(function)][knob]) action.functions.push_back(function.name);
      }
      if (!action.functions.empty()) actions.push_back(std::move(action));
    }
    return actions;
  }

  const SizeRecipe& recipe_;
  const std::string inliner_;
  const ServedEnv& passes_;
  const fs::path folder_;
  const SizeRecipe::Target* target_ = nullptr;  // Of the present module.
};

}  // namespace

Result<std::unique_ptr<Decider>> RecipeDecider(const LocalBackend& backend,
                                               const SizeRecipe& recipe, const fs::path& folder) {
  OPTGYM_ASSIGN(std::string inliner, AddModel(recipe.inliner, folder));
  OPTGYM_ASSIGN(const ServedEnv* passes, backend.FindEnv("llvm-passes"));
  auto decider = std::make_unique<OfRecipe>(recipe, std::move(inliner), *passes, folder);
  OPTGYM_ASSIGN(decider->env, backend.FindEnv("llvm-inlining"));
  return {std::move(decider)};
}

}  // namespace optgym
