#include "service/env/policy/inputs.h"

#include <algorithm>

#include "service/base/names.h"

namespace optgym {
namespace {

using enum ObservationType;

constexpr std::string_view kStep = "step";

Floats Scalar(double value) { return {{}, {value}}; }

Floats ToFloats(const Ints& ints) { return {ints.shape, {ints.values.begin(), ints.values.end()}}; }

std::string ShapeText(const auto& shape) {
  std::string text;
  for (const auto length : shape) text += (text.empty() ? "" : ", ") + std::to_string(length);
  return "[" + text + "]";
}

Status CheckShape(const Model::Input& input, const std::vector<int32_t>& given) {
  std::vector<int32_t> padded = given;
  while (padded.size() < input.shape.size()) padded.insert(padded.begin(), 1);
  const auto fits = [](int64_t ours, int64_t its) { return ours < 0 || its < 0 || ours == its; };
  if (std::ranges::equal(padded, input.shape, fits)) return {};
  return BadModel("its input " + Quote(input.name) + " has the shape " + ShapeText(input.shape) +
                  ", but the environment gives " + ShapeText(given));
}

Result<Floats> PartOf(const Graph& graph, const std::string& part) {
  if (part == "edge_index") return ToFloats(graph.edge_index);
  for (const auto& [prefix, arrays] :
       {std::pair("nodes.", &graph.nodes), {"edges.", &graph.edges}}) {
    for (const auto& [name, array] : *arrays) {
      if (prefix + name == part) return ToFloats(array);
    }
  }
  return BadModel("the graph has no " + Quote(part) + "; use edge_index, nodes.NAME or edges.NAME");
}

}  // namespace

Result<Inputs::Feed> Inputs::Find(const Model::Input& input, const EnvSpec& env) {
  if (input.name == kStep) return Feed();
  std::vector<std::string> known = {std::string(kStep)};
  for (const ObservationSpec& spec : env.observations) {
    if (spec.source != Source::kSession || spec.internal || spec.type == kText ||
        spec.type == kData) {
      continue;
    }
    if (spec.type == kGraph) {
      if (input.name.starts_with(spec.name + ".")) {
        return Feed{spec.name, -1, input.name.substr(spec.name.size() + 1)};
      }
      known.push_back(spec.name + ".edge_index");
      continue;
    }
    if (input.name == spec.name) {
      OPTGYM_TRY(CheckShape(input, spec.shape));
      return Feed{spec.name};
    }
    known.push_back(spec.name);
    if (spec.shape.size() != 1) continue;
    if (const auto label = std::ranges::find(spec.labels, input.name); label != spec.labels.end()) {
      OPTGYM_TRY(CheckShape(input, {}));
      return Feed{spec.name, static_cast<int>(label - spec.labels.begin())};
    }
    known.insert(known.end(), spec.labels.begin(), spec.labels.end());
  }
  return BadModel("it doesn't fit " + env.name + ": " +
                  UnknownName("input", input.name, known,
                              "name each input after an observation, or one of a vector's labels"));
}

Result<Inputs> Inputs::Bind(const Model& model, const EnvSpec& env) {
  Inputs inputs;
  for (const Model::Input& input : model.inputs()) {
    OPTGYM_ASSIGN(inputs.feeds_.emplace_back(), Find(input, env));
  }
  return inputs;
}

Result<Floats> Inputs::Extract(const Feed& feed, const Observation& observation) {
  if (const auto* graph = std::get_if<Graph>(&observation)) return PartOf(*graph, feed.part);
  if (const auto* real = std::get_if<double>(&observation)) return Scalar(*real);
  if (const auto* integer = std::get_if<int64_t>(&observation)) {
    return Scalar(static_cast<double>(*integer));
  }
  const auto* ints = std::get_if<Ints>(&observation);
  Floats array = ints != nullptr ? ToFloats(*ints) : std::get<Floats>(observation);
  return feed.label < 0 ? array : Scalar(array.values[feed.label]);
}

Result<std::vector<Floats>> Inputs::Gather(CompilationSession& session, int64_t step) const {
  std::map<std::string_view, Observation> observed = {{"", step}};
  std::vector<Floats> values;
  for (const Feed& feed : feeds_) {
    if (!observed.contains(feed.observation)) {
      OPTGYM_ASSIGN(observed[feed.observation], session.Observe(feed.observation));
    }
    OPTGYM_ASSIGN(values.emplace_back(), Extract(feed, observed[feed.observation]));
  }
  return values;
}

}  // namespace optgym
