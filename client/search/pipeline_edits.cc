#include "client/search/pipeline_edits.h"

#include "absl/strings/str_cat.h"

namespace optgym::search {
namespace {

struct Leaf {
  size_t start;
  size_t size;
};

std::vector<Leaf> LeavesOf(std::string_view pipeline) {
  std::vector<Leaf> leaves;
  for (size_t start = 0; start < pipeline.size();) {
    const size_t end = std::min(pipeline.find_first_of(",()", start), pipeline.size());
    if (end > start && !pipeline.substr(end).starts_with('('))
      leaves.push_back({start, end - start});
    start = end + 1;
  }
  return leaves;
}

// `action` without its outermost parentheses, if `before` has already opened the same.
std::string_view Unwrapped(std::string_view action, std::string_view before) {
  const size_t open = action.find('(');
  if (open == action.npos || !action.ends_with(')') ||
      before.find(action.substr(0, open + 1)) == before.npos)
    return action;
  return action.substr(open + 1, action.size() - open - 2);
}

}  // namespace

Candidate EditPipeline(std::string pipeline, const std::vector<std::string>& actions,
                       const v1::SearchHints& hints, Chance& chance) {
  if (const auto parts = hints.expansions().find(pipeline); parts != hints.expansions().end()) {
    return {parts->second.texts().begin(), parts->second.texts().end()};
  }
  const std::vector<Leaf> leaves = LeavesOf(pipeline);
  if (leaves.empty()) return {};
  const auto [start, size] = chance.From(leaves);
  const std::string part = pipeline.substr(start, size);
  const auto forms = hints.variants().find(part.substr(0, part.find('<')));
  if (forms != hints.variants().end() && !forms->second.texts().empty() && chance.Percent(60)) {
    return {pipeline.replace(start, size, chance.From(forms->second.texts()))};
  }
  const bool first = start == 0 || pipeline[start - 1] != ',';
  const bool last = start + size == pipeline.size() || pipeline[start + size] != ',';
  if (!(first && last) && chance.Percent(55))
    return {pipeline.erase(first ? start : start - 1, size + 1)};
  const std::string added(
      Unwrapped(chance.From(actions), std::string_view(pipeline).substr(0, start)));
  return {pipeline.insert(start + size, "," + added)};
}

}  // namespace optgym::search
