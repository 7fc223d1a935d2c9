#include "llvm/IR/AssemblyAnnotationWriter.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/Support/FormattedStream.h"
#include "llvm/Support/JSON.h"
#include "service/backends/llvm/observations/programl.h"

namespace optgym {
namespace {

// Each node's full text. Printing one instruction takes time in proportion to the whole module, so
// the module is printed once, and cut up.
class FullTexts final : llvm::AssemblyAnnotationWriter {
 public:
  explicit FullTexts(const llvm::Module& module)
      : slots_(&module, /*ShouldInitializeAllMetadata=*/false) {
    llvm::raw_string_ostream stream(text_);
    module.print(stream, this);
  }

  std::string Of(const ProgramGraph::Node& node) {
    const llvm::Value& value = *node.value;
    if (llvm::isa<llvm::Function>(value)) return "";
    if (const auto span = spans_.find(&value);
        span != spans_.end() && node.type != ProgramGraph::NodeType::kVariable) {
      const auto [start, end] = span->second;
      const llvm::StringRef before = llvm::StringRef(text_).take_front(end);
      return before.drop_front(start != 0 ? start : before.rfind('\n') + 1).trim().str();
    }
    if (const auto* instruction = llvm::dyn_cast<llvm::Instruction>(&value)) {
      slots_.incorporateFunction(*instruction->getFunction());
    } else if (const auto* argument = llvm::dyn_cast<llvm::Argument>(&value)) {
      slots_.incorporateFunction(*argument->getParent());
    }
    std::string text;
    llvm::raw_string_ostream stream(text);
    value.printAsOperand(stream, /*PrintType=*/true, slots_);
    return text;
  }

 private:
  void emitInstructionAnnot(const llvm::Instruction* instruction,
                            llvm::formatted_raw_ostream& stream) override {
    spans_[instruction].first = stream.tell();
  }
  void printInfoComment(const llvm::Value& value, llvm::formatted_raw_ostream& stream) override {
    spans_[&value].second = stream.tell();
  }

  std::string text_;
  llvm::DenseMap<const llvm::Value*, std::pair<size_t, size_t>> spans_;  // A global's has no start.
  llvm::ModuleSlotTracker slots_;
};

std::string Utf8(llvm::StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

void WriteFeature(llvm::json::OStream& json, llvm::StringRef name, llvm::StringRef value) {
  json.attributeArray(name, [&] { json.value(Utf8(value)); });
}

void WriteModule(llvm::json::OStream& json, const llvm::Module& module) {
  json.attributeArray("function", [&] {
    for (const llvm::Function& function : module) {
      json.value(llvm::json::Object{{"module", 0}, {"name", Utf8(function.getName())}});
    }
  });
  json.attributeArray("module", [&] {
    json.object([&] {
      json.attributeObject("features", [&] {
        WriteFeature(json, "llvm_data_layout", module.getDataLayoutStr());
        WriteFeature(json, "llvm_target_triple", module.getTargetTriple().str());
      });
      json.attribute("name", Utf8(module.getSourceFileName()));
    });
  });
}

}  // namespace

std::string ToJson(const ProgramGraph& graph, const llvm::Module& module) {
  FullTexts texts(module);
  std::string out;
  llvm::raw_string_ostream stream(out);
  stream.SetBuffered();
  llvm::json::OStream json(stream);
  json.object([&] {
    json.attribute("directed", true);
    json.attributeObject("graph", [&] { WriteModule(json, module); });
    json.attributeArray("links", [&] {
      for (const ProgramGraph::Edge& edge : graph.edges) {
        json.object([&] {
          json.attribute("flow", static_cast<int>(edge.flow));
          json.attribute("key", 0);
          json.attribute("position", edge.position);
          json.attribute("source", edge.source);
          json.attribute("target", edge.target);
        });
      }
    });
    json.attribute("multigraph", true);
    json.attributeArray("nodes", [&] {
      for (const ProgramGraph::Node& node : graph.nodes) {
        json.object([&] {
          json.attribute("block", node.block);
          if (node.value != nullptr) {
            json.attributeObject("features",
                                 [&] { WriteFeature(json, "full_text", texts.Of(node)); });
          }
          json.attribute("function", node.function);
          json.attribute("id", &node - graph.nodes.data());
          json.attribute("text", Utf8(TextOf(node)));
          json.attribute("type", static_cast<int>(node.type));
        });
      }
    });
  });
  stream.flush();
  return out;
}

}  // namespace optgym
