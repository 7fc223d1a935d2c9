// `optgym show`: a graph observation as Graphviz DOT.

#include <array>
#include <iostream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "client/cli/commands.h"
#include "client/connection/connection.h"
#include "service/base/files/files.h"
#include "service/base/names.h"
#include "service/datasets/catalog/benchmark.h"

namespace optgym {
namespace {

using Stub = v1::Gym::Stub;

std::string Literal(std::string_view text) {
  return absl::StrCat(
      "\"", absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"\"", "\\\""}, {"\n", "\\n"}}), "\"");
}

// Draws any graph by the arrays that it has. It borrows the graph and its space. For one thread.
class Drawing {
 public:
  Drawing(const v1::Graph& graph, const v1::ObservationSpace& space)
      : graph_(graph), space_(space) {}

  // `only` is a function's position, or -1.
  void Print(int64_t only) const {
    std::map<int64_t, std::vector<int>> clusters;
    std::vector<bool> shown(graph_.num_nodes());
    for (int node = 0; node < graph_.num_nodes(); ++node)
      shown[node] = only < 0 || FunctionOf(node) == only;
    const int edges = graph_.edge_index().values_size() / 2;
    const auto end = [&](int edge, int side) {
      return graph_.edge_index().values(edge + (side * edges));
    };
    // Its own nodes, and then their neighbours.
    std::vector<int> drawn;
    for (int edge = 0; edge < edges; ++edge) {
      if (shown[end(edge, 0)] || shown[end(edge, 1)]) drawn.push_back(edge);
    }
    for (const int edge : drawn) shown[end(edge, 0)] = shown[end(edge, 1)] = true;
    for (int node = 0; node < graph_.num_nodes(); ++node) {
      if (shown[node])
        clusters[graph_.nodes().contains("function") ? FunctionOf(node) : -1].push_back(node);
    }

    std::cout << "digraph " << space_.name() << " {\n  node [shape=box fontname=Helvetica]\n";
    for (const auto& [function, nodes] : clusters) {
      if (function >= 0) {
        std::cout << "  subgraph cluster" << function << " {\n  label=" << Literal(Name(function))
                  << '\n';
      }
      for (const int node : nodes) std::cout << "  " << node << " [" << NodeStyle(node) << "]\n";
      if (function >= 0) std::cout << "  }\n";
    }
    for (const int edge : drawn) {
      std::cout << "  " << end(edge, 0) << " -> " << end(edge, 1) << " [" << EdgeStyle(edge)
                << "]\n";
    }
    std::cout << "}\n";
  }

 private:
  static constexpr int64_t kConstantNode = 2;

  const std::string& Name(int64_t function) const {
    return graph_.names(static_cast<int>(function));
  }
  int64_t At(const char* array, int node) const { return graph_.nodes().at(array).values(node); }

  // -1 for Programl's root and constants.
  int64_t FunctionOf(int node) const {
    if (!graph_.nodes().contains("function")) return node;
    const bool shared =
        graph_.nodes().contains("type") && (node == 0 || At("type", node) == kConstantNode);
    return shared ? -1 : At("function", node);
  }

  std::string NodeStyle(int node) const {
    if (graph_.nodes().contains("text")) {
      static constexpr std::array kShapes = {"box", "ellipse", "diamond"};
      return absl::StrCat("shape=", kShapes.at(At("type", node)),
                          " label=", Literal(space_.labels(static_cast<int>(At("text", node)))));
    }
    std::string label =
        graph_.nodes().contains("function") ? absl::StrCat("block ", node) : Name(node);
    for (int column = 0; column < space_.labels_size(); ++column) {
      const int64_t value = At("features", (node * space_.labels_size()) + column);
      if (value != 0) absl::StrAppend(&label, "\n", space_.labels(column), ": ", value);
    }
    return "label=" + Literal(label);
  }

  std::string EdgeStyle(int edge) const {
    static constexpr std::array kColours = {"blue", "red", "darkgreen"};
    std::string style;
    if (const auto flow = graph_.edges().find("flow"); flow != graph_.edges().end()) {
      style = absl::StrCat("color=", kColours.at(flow->second.values(edge)), " ");
    }
    const char* const number = graph_.edges().contains("position") ? "position" : "calls";
    const int64_t value = graph_.edges().at(number).values(edge);
    return value == 0 ? style : absl::StrCat(style, "label=", value);
  }

  const v1::Graph& graph_;
  const v1::ObservationSpace& space_;
};

// `program` is a benchmark's name, or a file to upload.
Result<std::string> OpenSession(const Connection& connection, const std::string& program) {
  v1::ResetRequest reset;
  reset.set_benchmark(program);
  if (LanguageOf(program)) {
    v1::AddBenchmarkRequest add;
    v1::File& file = *add.add_files();
    file.set_name(fs::path(program).filename().native());
    OPTGYM_ASSIGN(*file.mutable_data(), ReadFile(program));
    OPTGYM_ASSIGN(const auto added, connection.Call(&Stub::AddBenchmark, add));
    reset.set_benchmark(added.benchmark());
  }
  OPTGYM_ASSIGN(const v1::Timestep start, connection.Call(&Stub::Reset, reset));
  return start.session();
}

// Works on a session of its own, and closes it.
Result<v1::Timestep> Observe(const Connection& connection, const std::string& session,
                             const ShowFlags& flags) {
  v1::StepRequest step;
  step.set_session(session);
  if (!flags.passes.empty()) step.add_actions()->set_pipeline(flags.passes);
  v1::ObserveRequest observe;
  observe.set_session(session);
  observe.add_observations(flags.graph);
  Result<v1::Timestep> result = connection.Call(&Stub::Step, step);
  if (result.ok()) result = connection.Call(&Stub::Observe, observe);
  v1::CloseRequest close;
  close.set_session(session);
  OPTGYM_TRY(connection.Call(&Stub::Close, close));
  return result;
}

}  // namespace

Status ShowCommand(const ShowFlags& flags, const Words& words) {
  v1::ForkRequest fork;
  fork.set_session(flags.session);
  if (words.size() != (flags.session.empty() ? 1 : 0)) {
    return BadFlag("give one benchmark or file, such as builtin-v1/qsort, or else --session");
  }
  OPTGYM_ASSIGN(const Connection connection, Connection::Open(flags.connection));
  OPTGYM_ASSIGN(const auto described, connection.Call(&Stub::Describe, v1::DescribeRequest()));
  const std::string& name = flags.graph;
  std::vector<std::string> graphs;
  const v1::ObservationSpace* space = nullptr;
  for (const v1::ObservationSpace& each : described.envs(0).observations()) {
    if (each.type() == "graph" && graphs.emplace_back(each.name()) == name) space = &each;
  }
  if (space == nullptr) return BadFlag(UnknownName("graph", name, graphs, "Describe lists them"));

  std::string session;
  if (words.empty()) {
    OPTGYM_ASSIGN(const v1::Timestep forked, connection.Call(&Stub::Fork, fork));
    session = forked.session();
  } else {
    OPTGYM_ASSIGN(session, OpenSession(connection, words[0]));
  }
  OPTGYM_ASSIGN(const v1::Timestep timestep, Observe(connection, session, flags));
  OPTGYM_ASSIGN(const v1::Observation* observation, ObservationOf(timestep, name));
  const v1::Graph& graph = observation->graph();
  int64_t only = -1;
  if (const std::string& function = flags.function; !function.empty()) {
    const std::vector<std::string> names(graph.names().begin(), graph.names().end());
    only = std::ranges::find(names, function) - names.begin();
    if (only == std::ssize(names)) {
      return BadFlag(UnknownName("function", function, names, "--graph=CallGraph shows them"));
    }
  }
  Drawing(graph, *space).Print(only);
  return {};
}

}  // namespace optgym
