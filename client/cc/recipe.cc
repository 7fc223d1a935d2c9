#include "client/cc/recipe.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace optgym {
namespace {

constexpr std::string_view kRecipeFormat = "\"optgym-recipe\"";
constexpr int kRecipeVersion = 1;

Error Damaged(std::string_view why) {
  return {Code::kDataLoss, "BAD_RECORD",
          absl::StrCat("it is no policy from `python -m optgym.agents.size`: ", why)};
}

bool AllAreAsWide(const SizeRecipe::Matrix& rows, size_t width) {
  return std::ranges::all_of(rows, [&](const auto& row) { return row.size() == width; });
}

bool Fits(const SizeRecipe& recipe) {
  const auto has_its_biases = [&](const SizeRecipe::Target& target) {
    return target.biases.size() == recipe.first.size() + recipe.last.size();
  };
  return !recipe.knobs.empty() && !recipe.first.empty() && !recipe.last.empty() &&
         recipe.last.size() % recipe.knobs.size() == 0 &&
         AllAreAsWide(recipe.first, recipe.first[0].size()) &&
         AllAreAsWide(recipe.last, recipe.first.size()) &&
         std::ranges::all_of(recipe.targets, has_its_biases);
}

std::vector<double> Layer(const SizeRecipe::Matrix& weights, const std::vector<double>& inputs,
                          std::span<const double> biases) {
  std::vector<double> outputs(weights.size());
  for (size_t i = 0; i < weights.size(); ++i)
    outputs[i] = std::inner_product(inputs.begin(), inputs.end(), weights[i].begin(), biases[i]);
  return outputs;
}

}  // namespace

bool SizeRecipe::IsOne(std::string_view text) { return absl::StrContains(text, kRecipeFormat); }

Result<SizeRecipe> SizeRecipe::Parse(std::string_view text) try {
  const nlohmann::json record = nlohmann::json::parse(text);
  if (record.at("version").get<double>() > kRecipeVersion) {
    return Error{Code::kFailedPrecondition, "NEWER_FORMAT",
                 "a newer optgym wrote it; upgrade this one"};
  }
  SizeRecipe recipe{.knobs = MovesFromJson(record.at("knobs")),
                    .observations = record.at("observations"),
                    .first = record.at("first"),
                    .last = record.at("last")};
  for (const nlohmann::json& target : record.at("targets"))
    recipe.targets.push_back({target.at("starts"), target.at("settings"), target.at("biases")});
  if (!absl::Base64Unescape(record.at("inliner").get<std::string>(), &recipe.inliner))
    return Damaged("its inliner is not Base64");
  if (!Fits(recipe)) return Damaged("the shapes of its weights do not fit");
  return recipe;
} catch (const nlohmann::json::exception& error) {
  return Damaged(error.what());
}

const SizeRecipe::Target* SizeRecipe::For(std::string_view triple) const {
  for (const Target& target : targets) {
    for (const std::string& start : target.starts) {
      if (triple.starts_with(start)) return &target;
    }
  }
  return nullptr;
}

std::vector<SizeRecipe::Alternative> SizeRecipe::AlternativesFor(
    const Target& target, std::span<const int64_t> counts) const {
  std::vector<double> inputs;
  for (const int64_t count : counts) inputs.push_back(std::log1p(count));
  std::vector<double> hidden = Layer(first, inputs, target.biases);
  for (double& each : hidden) each = std::max(each, 0.0);
  const std::vector<double> scores =
      Layer(last, hidden, std::span(target.biases).subspan(first.size()));
  std::vector<Alternative> alternatives(scores.size() / knobs.size());
  for (size_t i = 0; i < scores.size(); ++i)
    alternatives[i / knobs.size()].push_back(scores[i] > 0);
  return alternatives;
}

}  // namespace optgym
