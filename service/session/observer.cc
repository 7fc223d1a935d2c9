#include "service/session/observer.h"

#include "absl/strings/str_join.h"
#include "service/session/open.h"

namespace optgym {
namespace {

Value JoinRecipes(const EnvSpec& spec, const Trail& trail) {
  std::vector<std::string_view> recipes;
  for (const Trail* link = &trail; link->earlier() != nullptr; link = link->earlier()) {
    if (!link->last().recipe.empty()) recipes.push_back(link->last().recipe);
  }
  if (!spec.recipe_prologue.empty()) recipes.push_back(spec.recipe_prologue);
  return Value::Of(absl::StrJoin(recipes.rbegin(), recipes.rend(), spec.recipe_separator));
}

}  // namespace

Task<Result<Value>> Observer::Get(const ObservationSpec& spec) {
  switch (spec.source) {
    case Source::kSession:
    case Source::kScratch:
    case Source::kFinal:
      co_return co_await walk_.Observe(spec);
    case Source::kRecipe:
      co_return JoinRecipes(problem_->env->spec, *walk_.trail());
    case Source::kBaseline:
      co_return co_await AtStart(problem_->env->Observation(spec.of), spec.baseline);
    default:
      co_return co_await execution_.Get(spec);
  }
}

Task<Result<Value>> Observer::AtStart(const ObservationSpec& spec, const Options& changes) {
  Options options = changes;
  for (const OptionSpec& option : problem_->env->spec.options) {
    options.emplace(option.name, problem_->options.at(option.name));
  }
  std::shared_ptr<const Problem> problem = problem_;
  if (options == problem_->options &&
      problem_->Id(state(), spec) == problem_->Id(problem_->start->state(), spec)) {
    co_return co_await Get(spec);
  }
  walk_.Pause();
  if (options != problem_->options) {
    OPTGYM_CO_ASSIGN(problem, co_await OpenProblem(core_, *problem_->env, std::move(options),
                                                   problem_->benchmark, cancellation_));
  }
  const ObservationSpec* const only = &spec;
  Observer other(core_, problem, problem->start, WorkerPool::kNobody, {&only, 1}, cancellation_);
  co_return co_await other.Get(spec);
}

}  // namespace optgym
