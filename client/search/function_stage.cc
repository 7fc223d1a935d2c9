#include "client/search/function_stage.h"

#include <algorithm>

#include "absl/strings/str_split.h"

namespace optgym::search {
namespace {

constexpr int64_t kMostBarren = 400;
constexpr int kMostChoices = 100;

Kind KindOf(const Move& move) {
  return move.action.empty() ? Kind::kOwnSettings : Kind::kOwnPasses;
}

// A pipeline, and then any settings for it, with spaces between.
Move ReadMove(const std::string& text) {
  Move move;
  for (const std::string_view word : absl::StrSplit(text, ' ')) {
    if (move.action.empty()) {
      move.action = word;
    } else {
      move.settings.insert(SettingOf(word));
    }
  }
  return move;
}

}  // namespace

FunctionStage::FunctionStage(const Goal& goal, Chance& chance, Weighed start, const Moves& proven)
    : chance_(chance), best_(std::move(start)) {
  for (const std::string& text : goal.hints.function_actions()) passes_.push_back(ReadMove(text));
  for (const std::string& text : goal.hints.setting_trials()) {
    const auto [name, value] = SettingOf(text);
    const v1::Setting& row = *goal.SettingNamed(name);
    const auto of_file = best_.choices.settings.find(name);
    const bool is_set = of_file != best_.choices.settings.end() && of_file->second == value;
    if (row.for_code() && row.by_function())
      settings_.push_back({.settings = {{name, is_set ? kDefaultSetting : value}}});
  }
  for (const Move& move : proven) Add({move.action, {}, move.settings});
  for (size_t i = 0; i < std::max(passes_.size(), settings_.size()); ++i) {
    if (i < passes_.size()) Add(passes_[i]);
    if (i < settings_.size()) Add(settings_[i]);
  }
}

void FunctionStage::Add(Move move) {
  if (std::ranges::count(ideas_, move, &Idea::move) == 0) ideas_.push_back({std::move(move)});
}

Move FunctionStage::Compose() {
  Move move;
  const bool of_settings = !settings_.empty() && chance_.Percent(35);
  do {
    const Move& part = chance_.From(of_settings ? settings_ : passes_);
    if (!part.action.empty()) move.action += (move.action.empty() ? "" : ",") + part.action;
    for (const auto& [name, value] : part.settings)
      move.settings[name] = of_settings && chance_.Percent(15) ? kDefaultSetting : value;
  } while (chance_.Percent(65));
  return move;
}

size_t FunctionStage::Choose() {
  if (next_ == ideas_.size()) {
    if (!winners_.empty() && chance_.Percent(20)) return chance_.From(winners_);
    if (chance_.Percent(30))
      return chance_.Below(std::min(ideas_.size(), passes_.size() + settings_.size()));
    Add(Compose());
  }
  return next_ < ideas_.size() ? next_++ : chance_.Below(ideas_.size());
}

std::optional<Stage::Trial> FunctionStage::Next() {
  if (std::optional<Trial> trial = NextToConfirm()) return trial;
  for (int i = 0; i < kMostChoices && barren_ < kMostBarren && !passes_.empty(); ++i) {
    if (std::optional<Trial> trial = TrialOf(Choose())) return trial;
  }
  return std::nullopt;
}

std::optional<Stage::Trial> FunctionStage::TrialOf(size_t idea) {
  Move move = ideas_[idea].move;
  const int64_t now = std::ssize(best_.choices.own);
  for (const auto& [function, cost] : best_.parts.functions) {
    if (changed_at_[function] > ideas_[idea].tried_at) move.functions.push_back(function);
  }
  ideas_[idea].tried_at = now;
  if (move.functions.empty()) return std::nullopt;
  ++barren_;
  Trial trial{KindOf(move), best_.choices, std::ssize(move.functions)};
  trial.choices.own.push_back(move);
  trial.learn = [this, idea, move, before = best_.parts](const Parts& parts,
                                                         double /*seconds*/) mutable {
    std::erase_if(move.functions, [&](const std::string& each) {
      return parts.Of(each) == 0 || parts.Of(each) >= before.Of(each);
    });
    if (move.functions.empty()) return;
    winners_.push_back(idea);
    to_confirm_.push_back(std::move(move));
  };
  return trial;
}

std::optional<Stage::Trial> FunctionStage::NextToConfirm() {
  // One at a time, since each is added to the last.
  while (!confirming_ && !to_confirm_.empty()) {
    Move move = std::move(to_confirm_.front());
    to_confirm_.pop_front();
    std::erase_if(move.functions,
                  [&](const std::string& each) { return best_.parts.Of(each) == 0; });
    if (move.functions.empty()) continue;
    confirming_ = true;
    Trial trial{KindOf(move), best_.choices, 0};
    trial.choices.own.push_back(move);
    trial.learn = [this, move](Parts parts, double /*seconds*/) mutable {
      confirming_ = false;
      // A function that has had another move meanwhile may no longer gain by this one.
      Move rest = move;
      std::erase_if(rest.functions, [&](const std::string& each) {
        return parts.Of(each) == 0 || parts.Of(each) > best_.parts.Of(each);
      });
      if (rest.functions.size() < move.functions.size() && std::isfinite(parts.cost)) {
        to_confirm_.push_front(std::move(rest));
      } else if (parts.cost < best_.parts.cost) {
        best_.gains.of(KindOf(move)) += best_.parts.cost - parts.cost;
        best_.parts = std::move(parts);
        for (const std::string& function : move.functions)
          changed_at_[function] = std::ssize(best_.choices.own) + 1;
        best_.choices.own.push_back(std::move(move));
        barren_ = 0;
      }
    };
    return trial;
  }
  return std::nullopt;
}

}  // namespace optgym::search
