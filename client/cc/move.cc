#include "client/cc/move.h"

#include <nlohmann/json.hpp>

#include "absl/strings/str_split.h"
#include "service/env/call_setting.h"

namespace optgym {

Moves PlainMoves(const std::vector<std::string>& actions) {
  Moves moves;
  for (const std::string& action : actions) moves.push_back({action});
  return moves;
}

nlohmann::ordered_json MovesAsJson(const Moves& moves) {
  auto list = nlohmann::ordered_json::array();
  for (const Move& move : moves) {
    auto& record = list.emplace_back();
    if (move.is_plain()) {
      record = move.action;
      continue;
    }
    if (!move.action.empty()) record["pipeline"] = move.action;
    if (!move.settings.empty()) record["settings"] = move.settings;
    if (!move.functions.empty()) record["functions"] = move.functions;
  }
  return list;
}

Moves MovesFromJson(const nlohmann::json& list) {
  Moves moves;
  for (const nlohmann::json& record : list.get_ref<const nlohmann::json::array_t&>()) {
    if (record.is_string()) {
      moves.push_back({record.get<std::string>()});
    } else {
      moves.push_back({record.value("pipeline", ""),
                       record.value("functions", std::vector<std::string>()),
                       record.value("settings", Options())});
    }
  }
  return moves;
}

Digests DigestsByName(std::string_view names, const std::vector<int64_t>& values) {
  Digests digests;
  size_t row = 0;
  for (const std::string_view name : absl::StrSplit(names, '\n')) {
    if (row < values.size() && values[row] != 0) digests.emplace(name, values[row]);
    ++row;
  }
  return digests;
}

Digests DigestsNamedBy(const Moves& moves, const Digests& all) {
  Digests named;
  const auto add = [&](const std::string& function) {
    if (const auto found = all.find(function); found != all.end()) named.insert(*found);
  };
  for (const Move& move : moves) {
    std::ranges::for_each(move.functions, add);
    for (const auto& [name, value] : move.settings) {
      const CallSetting calls = CallSetting::Read(name).value_or(CallSetting());
      add(calls.callee);
      add(calls.caller);
    }
  }
  return named;
}

Moves WithoutChanged(Moves moves, const Digests& then, const Digests& now) {
  const auto has_changed = [&](const std::string& function) {
    return then.contains(function) &&
           (!now.contains(function) || now.at(function) != then.at(function));
  };
  Moves kept;
  for (Move& move : moves) {
    const bool had_functions = !move.functions.empty();
    std::erase_if(move.functions, has_changed);
    std::erase_if(move.settings, [&](const auto& setting) {
      const std::optional<CallSetting> calls = CallSetting::Read(setting.first);
      return calls && (has_changed(calls->callee) || has_changed(calls->caller));
    });
    if ((had_functions && move.functions.empty()) || (move.action.empty() && move.settings.empty()))
      continue;
    kept.push_back(std::move(move));
  }
  return kept;
}

}  // namespace optgym
