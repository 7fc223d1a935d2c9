#include "service/backends/llvm/observations/lexed_ir.h"

#include <map>

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/AsmParser/LLLexer.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/SourceMgr.h"

namespace optgym {
namespace {

namespace tok = llvm::lltok;

// Ids are LLVM 10's. Its keywords had these, in order, from kFirstKeyword; those of summaries came
// next, but never print. A token that it lacked gets kFirstNew plus LLVM 22's number.
constexpr int kFirstKeyword = 17;
constexpr int kFirstNew = 416;
constexpr llvm::StringRef kKeywords =
    "vscale x true false declare define global constant dso_local dso_preemptable private "
    "internal linkonce linkonce_odr weak weak_odr appending dllimport dllexport common "
    "available_externally default hidden protected unnamed_addr local_unnamed_addr "
    "externally_initialized extern_weak external thread_local localdynamic initialexec "
    "localexec zeroinitializer undef null none to caller within from tail musttail notail "
    "target triple source_filename unwind deplibs datalayout volatile atomic unordered "
    "monotonic acquire release acq_rel seq_cst syncscope nnan ninf nsz arcp contract reassoc "
    "afn fast nuw nsw exact inbounds inrange align addrspace section partition alias ifunc "
    "module asm sideeffect alignstack inteldialect gc prefix prologue c cc ccc fastcc coldcc "
    "intel_ocl_bicc cfguard_checkcc x86_stdcallcc x86_fastcallcc x86_thiscallcc "
    "x86_vectorcallcc x86_regcallcc arm_apcscc arm_aapcscc arm_aapcs_vfpcc aarch64_vector_pcs "
    "aarch64_sve_vector_pcs msp430_intrcc avr_intrcc avr_signalcc ptx_kernel ptx_device "
    "spir_kernel spir_func x86_64_sysvcc win64cc webkit_jscc anyregcc swiftcc preserve_mostcc "
    "preserve_allcc ghccc x86_intrcc hhvmcc hhvm_ccc cxx_fast_tlscc amdgpu_vs amdgpu_ls "
    "amdgpu_hs amdgpu_es amdgpu_gs amdgpu_ps amdgpu_cs amdgpu_kernel tailcc attributes "
    "allocsize alwaysinline argmemonly sanitize_address sanitize_hwaddress sanitize_memtag "
    "builtin byval inalloca cold convergent dereferenceable dereferenceable_or_null "
    "inaccessiblememonly inaccessiblemem_or_argmemonly inlinehint inreg jumptable minsize naked "
    "nest noalias nobuiltin nocapture noduplicate nofree noimplicitfloat noinline norecurse "
    "nonlazybind nonnull noredzone noreturn nosync nocf_check nounwind optforfuzzing optnone "
    "optsize readnone readonly returned returns_twice signext speculatable ssp sspreq sspstrong "
    "safestack shadowcallstack sret sanitize_thread sanitize_memory speculative_load_hardening "
    "strictfp swifterror swiftself uwtable willreturn writeonly zeroext immarg type opaque "
    "comdat any exactmatch largest noduplicates samesize eq ne slt sgt sle sge ult ugt ule uge "
    "oeq one olt ogt ole oge ord uno ueq une xchg nand max min umax umin fneg add fadd sub fsub "
    "mul fmul udiv sdiv fdiv urem srem frem shl lshr ashr and or xor icmp fcmp phi call trunc "
    "zext sext fptrunc fpext uitofp sitofp fptoui fptosi inttoptr ptrtoint bitcast "
    "addrspacecast select va_arg landingpad personality cleanup catch filter ret br switch "
    "indirectbr invoke resume unreachable cleanupret catchswitch catchret catchpad cleanuppad "
    "callbr alloca load store fence cmpxchg atomicrmw getelementptr extractelement "
    "insertelement shufflevector extractvalue insertvalue blockaddress freeze distinct "
    "uselistorder uselistorder_bb";

struct Kind {
  int id;
  std::string name;
  const char* category = "keyword";
};

std::map<tok::Kind, Kind> KindsWithoutSpelling() {
  std::map<tok::Kind, Kind> kinds;
  const auto add = [&](tok::Kind first, int id, const char* category, llvm::StringRef names) {
    int offset = 0;
    for (const llvm::StringRef name : llvm::split(names, ' ')) {
      kinds[static_cast<tok::Kind>(first + offset)] = {id + offset, name.str(), category};
      ++offset;
    }
  };
  add(tok::dotdotdot, 2, "keyword",
      "dotdotdot equal comma star lsquare rsquare lbrace rbrace less greater lparen rparen exclaim "
      "bar colon");
  add(tok::hash, kFirstNew + tok::hash, "keyword", "hash");
  add(tok::LabelID, 390, "uintval", "LabelID GlobalID LocalVarID AttrGrpID SummaryID");
  add(tok::LabelStr, 395, "strval",
      "LabelStr GlobalVar ComdatVar LocalVar MetadataVar StringConstant DwarfTag DwarfAttEncoding "
      "DwarfVirtuality DwarfLang");
  add(tok::DwarfSourceLangName, kFirstNew + tok::DwarfSourceLangName, "strval",
      "DwarfSourceLangName");
  add(tok::DwarfCC, 405, "strval", "DwarfCC EmissionKind NameTableKind");
  add(tok::FixedPointKind, kFirstNew + tok::FixedPointKind, "strval", "FixedPointKind");
  add(tok::DwarfOp, 408, "strval", "DwarfOp DIFlag DISPFlag DwarfMacinfo ChecksumKind");
  add(tok::DbgRecordType, kFirstNew + tok::DbgRecordType, "strval", "DbgRecordType DwarfEnumKind");
  add(tok::Type, 413, "type", "Type");
  add(tok::APFloat, 414, "apfloat", "APFloat");
  add(tok::APSInt, 415, "apsint", "APSInt");
  return kinds;
}

Kind KeywordAt(const char* start, tok::Kind kind) {
  const char* end = start;
  while (llvm::isAlnum(*end) || *end == '_') ++end;
  const llvm::StringRef word(start, end - start);
  int id = kFirstKeyword;
  for (const llvm::StringRef known : llvm::split(kKeywords, ' ')) {
    if (known == word) return {id, "kw_" + word.str()};
    ++id;
  }
  return {kFirstNew + kind, "kw_" + word.str()};
}

}  // namespace

std::string LexToJson(const std::string& text, llvm::LLVMContext& context) {
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text), {});
  llvm::SMDiagnostic ignored;
  llvm::LLLexer lexer(text, sources, ignored, context);
  std::map<tok::Kind, Kind> kinds = KindsWithoutSpelling();
  std::vector<std::pair<const Kind*, std::string>> tokens;
  for (tok::Kind kind = lexer.Lex(); kind != tok::Eof; kind = lexer.Lex()) {
    if (!kinds.contains(kind)) kinds[kind] = KeywordAt(lexer.getLoc().getPointer(), kind);
    const bool has_text = kind >= tok::LabelStr && kind < tok::Type;
    tokens.emplace_back(&kinds[kind], has_text ? lexer.getStrVal() : "");
  }
  std::string out;
  llvm::raw_string_ostream stream(out);
  llvm::json::OStream json(stream);
  const auto column = [&](const char* name, auto get) {
    json.attributeArray(name, [&] {
      for (const auto& [kind, value] : tokens) json.value(get(*kind, value));
    });
  };
  json.object([&] {
    column("token_id", [](const Kind& kind, const auto&) { return kind.id; });
    column("token_kind", [](const Kind& kind, const auto&) { return kind.name; });
    column("token_category", [](const Kind& kind, const auto&) { return kind.category; });
    column("token_value", [](const Kind&, const std::string& value) {
      return llvm::json::isUTF8(value) ? value : llvm::json::fixUTF8(value);
    });
  });
  return out;
}

}  // namespace optgym
