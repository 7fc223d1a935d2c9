#include <algorithm>

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Instruction.h"
#include "service/backends/llvm/observations/programl.h"

namespace optgym {
namespace {

// Add words only at the end. Those in square brackets, but for the root's, stand for all that have
// no word of their own.
constexpr llvm::StringRef kVocabulary =
    "[unknown],[external],; undefined function,"
    "ret,br,switch,indirectbr,invoke,resume,unreachable,cleanupret,catchret,catchswitch,callbr,"
    "fneg,add,fadd,sub,fsub,mul,fmul,udiv,sdiv,fdiv,urem,srem,frem,shl,lshr,ashr,and,or,xor,"
    "alloca,load,store,getelementptr,fence,cmpxchg,atomicrmw,trunc,zext,sext,fptoui,fptosi,uitofp,"
    "sitofp,fptrunc,fpext,ptrtoaddr,ptrtoint,inttoptr,bitcast,addrspacecast,cleanuppad,catchpad,"
    "icmp,fcmp,phi,call,select,va_arg,extractelement,insertelement,shufflevector,extractvalue,"
    "insertvalue,landingpad,freeze,"
    "[integer],[vector],[array],ptr,struct,token,i1,i8,i16,i32,i64,i128,half,bfloat,float,double,"
    "x86_fp80,fp128,<2 x i1>,<4 x i1>,<8 x i1>,<16 x i1>,<4 x i8>,<8 x i8>,<16 x i8>,<4 x i16>,"
    "<8 x i16>,<2 x i32>,<4 x i32>,<8 x i32>,<16 x i32>,<2 x i64>,<4 x i64>,<2 x float>,"
    "<4 x float>,<8 x float>,<2 x double>,<4 x double>,<2 x ptr>,<4 x ptr>";

int64_t Lookup(const ProgramGraph::Node& node) {
  const std::vector<std::string>& words = ProgramlVocabulary();
  auto found = std::ranges::find(words, TextOf(node));
  if (found == words.end()) {
    const llvm::Type* type = node.value->getType();
    found = std::ranges::find(words, type->isIntegerTy()   ? "[integer]"
                                     : type->isVectorTy()  ? "[vector]"
                                     : type->isArrayTy()   ? "[array]"
                                     : type->isPointerTy() ? "ptr"
                                                           : "[unknown]");
  }
  return found - words.begin();
}

// Looks each opcode and each type up once.
class Words {
 public:
  int64_t Of(const ProgramGraph::Node& node) {
    if (node.value == nullptr) return Lookup(node);
    const bool typed = node.type != ProgramGraph::NodeType::kInstruction;
    const uintptr_t key =
        typed ? reinterpret_cast<uintptr_t>(node.value->getType()) : node.value->getValueID();
    const auto [word, added] = known_.try_emplace(key);
    if (added) word->second = Lookup(node);
    return word->second;
  }

 private:
  llvm::DenseMap<uintptr_t, int64_t> known_;
};

Ints Column(const auto& items, const auto& get) {
  std::vector<int64_t> values;
  values.reserve(items.size());
  for (const auto& item : items) values.push_back(static_cast<int64_t>(std::invoke(get, item)));
  return Ints::Of(std::move(values));
}

}  // namespace

const std::vector<std::string>& ProgramlVocabulary() {
  static const auto* const words = [] {
    auto* list = new std::vector<std::string>();
    for (const llvm::StringRef word : llvm::split(kVocabulary, ',')) list->emplace_back(word);
    return list;
  }();
  return *words;
}

Graph ToArrays(const ProgramGraph& graph) {
  using Node = ProgramGraph::Node;
  using Edge = ProgramGraph::Edge;
  Graph arrays{.num_nodes = static_cast<int32_t>(graph.nodes.size())};
  Words words;
  arrays.nodes["type"] = Column(graph.nodes, &Node::type);
  arrays.nodes["text"] = Column(graph.nodes, [&](const Node& node) { return words.Of(node); });
  arrays.nodes["function"] = Column(graph.nodes, &Node::function);
  arrays.nodes["block"] = Column(graph.nodes, &Node::block);
  arrays.edges["flow"] = Column(graph.edges, &Edge::flow);
  arrays.edges["position"] = Column(graph.edges, &Edge::position);
  arrays.edge_index.shape = {2, static_cast<int32_t>(graph.edges.size())};
  arrays.edge_index.values.reserve(2 * graph.edges.size());
  for (const Edge& edge : graph.edges) arrays.edge_index.values.push_back(edge.source);
  for (const Edge& edge : graph.edges) arrays.edge_index.values.push_back(edge.target);
  return arrays;
}

}  // namespace optgym
