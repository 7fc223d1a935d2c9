#include "client/search/choices.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "service/env/call_setting.h"

namespace optgym::search {
namespace {

// For an environment that has a decision on each setting, in which index 0 leaves it alone.
Moves AsDecisions(const Goal& goal, const Options& settings) {
  Moves moves;
  for (const v1::Setting& row : goal.env.settings()) {
    const auto value = settings.find(row.name());
    const auto index =
        value == settings.end()
            ? 0
            : 1 + (std::ranges::find(row.choices(), value->second) - row.choices().begin());
    moves.push_back({std::to_string(index)});
  }
  while (!moves.empty() && moves.back().action == "0") moves.pop_back();
  return moves;
}

Options FromDecisions(const Goal& goal, const Moves& moves) {
  Options settings;
  for (int step = 0; step < std::min<int64_t>(std::ssize(moves), goal.env.settings_size());
       ++step) {
    const v1::Setting& row = goal.env.settings(step);
    if (int index = 0;
        absl::SimpleAtoi(moves[step].action, &index) && index > 0 && index <= row.choices_size())
      settings[row.name()] = row.choices(index - 1);
  }
  return settings;
}

}  // namespace

Choices Choices::From(const Goal& goal, const Moves& moves) {
  if (!goal.env.takes_functions()) return {FromDecisions(goal, moves)};
  Choices choices;
  for (const Move& move : moves) {
    if (!choices.own.empty() || !move.functions.empty() ||
        (!move.action.empty() && !move.is_plain())) {
      choices.own.push_back(move);
      continue;
    }
    if (move.is_plain()) choices.pipelines.push_back(move.action);
    for (const auto& [name, value] : move.settings) {
      if (CallSetting::Read(name)) {
        choices.calls[name] = value;
      } else if (value != kDefaultSetting && goal.SettingNamed(name) != nullptr) {
        choices.settings[name] = value;
      }
    }
  }
  return choices;
}

Moves Choices::AsMoves(const Goal& goal) const {
  if (!goal.env.takes_functions()) return AsDecisions(goal, settings);
  // The code generator's come last, so that a change to them finds the pipelines in the cache. The
  // optimiser's end there, so that episodes in which they did nothing come to the same state.
  Move before;
  Move after;
  for (const auto& [name, value] : settings) {
    const bool for_code = goal.SettingNamed(name)->for_code();
    if (!for_code) before.settings[name] = value;
    after.settings[name] = for_code ? value : kDefaultSetting;
  }
  Moves moves;
  if (!calls.empty()) moves.push_back({.settings = calls});
  if (!before.is_plain()) moves.push_back(std::move(before));
  for (const std::string& pipeline : pipelines) moves.push_back({pipeline});
  if (!after.is_plain()) moves.push_back(std::move(after));
  moves.insert(moves.end(), own.begin(), own.end());
  return moves;
}

std::pair<std::string, std::string> SettingOf(std::string_view text) {
  return absl::StrSplit(text, absl::MaxSplits('=', 1));
}

}  // namespace optgym::search
