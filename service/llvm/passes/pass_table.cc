#include "service/llvm/passes/pass_table.h"

#include <algorithm>
#include <set>

#include "service/env/names.h"

namespace optgym {
namespace {

enum Report : bool { kUnreliable, kExact };

PassAction Row(const std::string& name, Report report) {
  Pipeline pipeline = *ReadPipeline(name);
  pipeline.reports_changes = report == kExact;
  return {name, pipeline};
}

Error BadList(const std::string& message) {
  return {Code::kInvalidArgument, "BAD_OPTION", "option actions: " + message};
}

}  // namespace

const std::vector<PassAction>& DefaultActions() {
  static const auto* const actions = new std::vector<PassAction>{
#define OPTGYM_PASS(name, report) Row(name, report),
#include "service/llvm/passes/pass_table.def"
#undef OPTGYM_PASS
  };
  return *actions;
}

Result<std::vector<PassAction>> ReadActionList(std::string_view list) {
  std::vector<PassAction> actions;
  std::set<std::string> seen;
  for (const std::string& name : SplitActionList(list)) {
    if (!seen.insert(name).second) return BadList(Quote(name) + " is listed twice");
    const auto row = std::ranges::find(DefaultActions(), name, &PassAction::name);
    const Result<Pipeline> pipeline =
        row == DefaultActions().end() ? ReadPipeline(name) : row->pipeline;
    if (!pipeline.ok()) return BadList(pipeline.error().message);
    actions.push_back({name, *pipeline});
  }
  if (actions.empty()) return BadList("the list is empty; give passes such as \"sroa,gvn\"");
  return actions;
}

}  // namespace optgym
