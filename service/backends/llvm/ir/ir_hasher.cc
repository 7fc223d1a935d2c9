#include "service/backends/llvm/ir/ir_hasher.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/raw_ostream.h"

namespace optgym {

namespace {

using llvm::cast;
using llvm::dyn_cast;
using llvm::isa;

// Use::getOperandNo, inline.
uint64_t OperandNumber(const llvm::Use& use) { return &use - use.getUser()->op_begin(); }

template <typename Printable>
uint64_t OfText(const Printable& printable) {
  llvm::SmallString<128> text;
  llvm::raw_svector_ostream(text) << printable;
  return HashOf(text.str());
}

template <typename Enum>
uint64_t Word(Enum value) {
  return static_cast<uint64_t>(value);
}

// `compute` may itself add to `memo`.
template <typename Memo, typename Key>
uint64_t Remember(Memo& memo, Key key, const auto& compute) {
  if (const auto found = memo.find(key); found != memo.end()) return found->second;
  const uint64_t hash = compute();
  memo[key] = hash;
  return hash;
}

}  // namespace

void IrHasher::Begin(const llvm::Module& module) {
  const auto renamed = [](const auto& type) { return type.first->getName() != type.second; };
  if (has_unnamed_type_ || llvm::any_of(type_names_, renamed)) {
    lasting_.clear();
    attribute_sets_.clear();
    type_names_.clear();
    has_unnamed_type_ = false;
  }
  saw_opaque_ = false;
  constants_.clear();
  constant_uses_.clear();
  plain_metadata_.clear();
  sites_.clear();
  uint64_t unnamed = 0;
  for (const llvm::GlobalValue& global : module.global_values()) {
    if (!global.hasName()) constants_[&global] = HashOf(unnamed++);
  }
}

// Until it is verified, a function may refer to anything. That has the place 0.
uint64_t IrHasher::PlaceOf(const llvm::Value* value) const { return places_.lookup(value); }

uint64_t IrHasher::OfType(const llvm::Type* type) {
  if (type->isIntegerTy()) return type->getIntegerBitWidth();
  if (type->isPointerTy()) return ~Word(type->getPointerAddressSpace());
  if (type->isVoidTy()) return 0;
  return Remember(lasting_, type, [&] {
    if (const auto* record = dyn_cast<llvm::StructType>(type); record && !record->isLiteral()) {
      has_unnamed_type_ |= !record->hasName();
      type_names_.emplace_back(record, record->getName());
    }
    uint64_t hash = OfText(*type);
    for (const llvm::Type* part : type->subtypes()) hash = HashOf(hash, OfType(part));
    return hash;
  });
}

uint64_t IrHasher::OfAttributes(llvm::AttributeSet attributes) {
  if (!attributes.hasAttributes()) return 0;
  return Remember(attribute_sets_, attributes, [&] {
    uint64_t hash = HashOf(attributes.getAsString());
    for (const llvm::Attribute each : attributes) {
      if (each.isTypeAttribute()) hash = HashOf(hash, OfType(each.getValueAsType()));
    }
    return hash;
  });
}

uint64_t IrHasher::OfAttributes(llvm::AttributeList attributes) {
  if (attributes.isEmpty()) return 0;
  return Remember(lasting_, attributes.getRawPointer(), [&] {
    Hash hash;
    for (const unsigned index : attributes.indexes()) {
      if (const uint64_t set = OfAttributes(attributes.getAttributes(index))) hash.Add(index, set);
    }
    return hash.value();
  });
}

// Kinds beyond the fixed ones are numbered in the order in which passes first ask for them.
uint64_t IrHasher::OfKind(unsigned kind, const llvm::LLVMContext& context) {
  if (kind >= kinds_.size()) {
    llvm::SmallVector<llvm::StringRef> names;
    context.getMDKindNames(names);
    kinds_.clear();
    for (const llvm::StringRef name : names) kinds_.push_back(HashOf(name));
  }
  return kinds_[kind];
}

uint64_t IrHasher::OfName(const llvm::GlobalValue& global) {
  return Remember(constants_, &global, [&] { return HashOf(global.getName()); });
}

uint64_t IrHasher::OfConstant(const llvm::Constant& constant) {
  if (const auto* global = dyn_cast<llvm::GlobalValue>(&constant)) return OfName(*global);
  if (const auto* integer = dyn_cast<llvm::ConstantInt>(&constant);
      integer != nullptr && integer->getType()->isIntegerTy() && integer->getBitWidth() <= 64) {
    return HashOf(integer->getBitWidth(), integer->getZExtValue());
  }
  if (const auto* data = dyn_cast<llvm::ConstantDataSequential>(&constant)) {
    return HashOf(OfType(data->getType()), data->getRawDataValues());
  }
  if (isa<llvm::ConstantInt, llvm::ConstantFP>(constant)) {
    const llvm::APInt bits = isa<llvm::ConstantInt>(constant)
                                 ? cast<llvm::ConstantInt>(constant).getValue()
                                 : cast<llvm::ConstantFP>(constant).getValue().bitcastToAPInt();
    uint64_t hash = OfType(constant.getType());
    for (const uint64_t word : llvm::ArrayRef(bits.getRawData(), bits.getNumWords())) {
      hash = HashOf(hash, word);
    }
    return hash;
  }
  return Remember(constants_, &constant, [&] {
    Hash hash;
    hash.Add(constant.getValueID(), OfType(constant.getType()));
    if (const auto* expression = dyn_cast<llvm::ConstantExpr>(&constant)) {
      hash.Add(expression->getOpcode(), expression->getRawSubclassOptionalData());
    }
    if (const auto* gep = dyn_cast<llvm::GEPOperator>(&constant)) {
      hash.Add(OfType(gep->getSourceElementType()));
      if (const auto range = gep->getInRange()) hash.Add(OfText(*range));
    }
    if (const auto* address = dyn_cast<llvm::BlockAddress>(&constant)) {
      const llvm::Function& function = *address->getFunction();
      const auto rank =
          std::distance(function.begin(), std::as_const(*address->getBasicBlock()).getIterator());
      return hash.Add(OfName(function), rank).value();
    }
    for (const llvm::Use& operand : constant.operands()) {
      hash.Add(OfConstant(*cast<llvm::Constant>(operand)));
    }
    return hash.value();
  });
}

uint64_t IrHasher::OfMetadata(const llvm::Metadata* metadata) {
  if (metadata == nullptr) return 0;
  if (const auto known = plain_metadata_.find(metadata); known != plain_metadata_.end()) {
    return known->second;
  }
  if (const auto* text = dyn_cast<llvm::MDString>(metadata)) {
    return plain_metadata_[text] = HashOf(text->getString());
  }
  if (const auto* wrapped = dyn_cast<llvm::ConstantAsMetadata>(metadata)) {
    const uint64_t hash = OfConstant(*wrapped->getValue());
    return plain_metadata_[wrapped] = hash;
  }
  if (const auto* local = dyn_cast<llvm::LocalAsMetadata>(metadata)) {
    saw_opaque_ = true;
    return PlaceOf(local->getValue());
  }
  const auto* node = dyn_cast<llvm::MDTuple>(metadata);
  if (node == nullptr) {
    saw_opaque_ = true;
    return metadata->getMetadataID();
  }

  // The number stands for a distinct node, and for any node inside its own cycle.
  const auto [seen, first_visit] = nodes_.try_emplace(node, distinct_.size());
  if (!first_visit) return seen->second;
  Hash hash;
  hash.Add(Word(node->isDistinct()));
  bool plain = !node->isDistinct();
  if (node->isDistinct()) distinct_.push_back(node);
  for (const llvm::MDOperand& operand : node->operands()) {
    hash.Add(OfMetadata(operand));
    plain &= plain_metadata_.contains(operand.get());
  }
  if (plain) plain_metadata_[node] = hash.value();
  if (!node->isDistinct()) nodes_[node] = hash.value();
  return hash.value();
}

// Hashes what an instruction refers to.
struct IrHasher::ByContent {
  uint64_t operator()(const llvm::Type* type) const { return hasher.OfType(type); }
  uint64_t operator()(llvm::AttributeList list) const { return hasher.OfAttributes(list); }
  uint64_t operator()(const llvm::BasicBlock* block) const { return hasher.PlaceOf(block); }
  uint64_t operator()(const llvm::Constant* constant) const { return hasher.OfConstant(*constant); }

  uint64_t operator()(unsigned kind, const llvm::MDNode* node) const {
    return HashOf(hasher.OfKind(kind, node->getContext()), hasher.OfMetadata(node));
  }
  IrHasher& hasher;
};

namespace {

void AddAttachments(const auto& holder, const auto& of, Hash& hash) {
  if (!holder.hasMetadata()) return;
  llvm::SmallVector<std::pair<unsigned, llvm::MDNode*>, 4> attachments;
  holder.getAllMetadata(attachments);
  for (const auto& [kind, node] : attachments) hash.Add(of(kind, node));
}

// A phi's blocks are not among its operands.
uint64_t WithBlocks(uint64_t fields, const llvm::Instruction& instruction, const auto& of) {
  if (const auto* phi = dyn_cast<llvm::PHINode>(&instruction)) {
    for (const llvm::BasicBlock* block : phi->blocks()) fields = HashOf(fields, of(block));
  }
  return fields;
}

uint64_t OfAccess(const auto& access) {
  return llvm::Log2(access.getAlign()) | (Word(access.isVolatile()) << 8) |
         (Word(access.getSyncScopeID()) << 16);
}

// What an instruction that uses memory has besides its operands, or 0 for any other.
uint64_t OfMemoryFields(const llvm::Instruction& instruction) {
  if (const auto* load = dyn_cast<llvm::LoadInst>(&instruction)) {
    return OfAccess(*load) | (Word(load->getOrdering()) << 32);
  }
  if (const auto* store = dyn_cast<llvm::StoreInst>(&instruction)) {
    return OfAccess(*store) | (Word(store->getOrdering()) << 32);
  }
  if (const auto* change = dyn_cast<llvm::AtomicRMWInst>(&instruction)) {
    return HashOf(OfAccess(*change), Word(change->getOrdering()), change->getOperation());
  }
  if (const auto* swap = dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
    return HashOf(OfAccess(*swap), Word(swap->getSuccessOrdering()),
                  Word(swap->getFailureOrdering()), Word(swap->isWeak()));
  }
  const auto* fence = dyn_cast<llvm::FenceInst>(&instruction);
  return fence == nullptr ? 0 : HashOf(Word(fence->getOrdering()), fence->getSyncScopeID());
}

// All of an instruction but its operands, and the blocks of a phi.
uint64_t OfFields(const llvm::Instruction& instruction, const auto& of) {
  Hash hash;
  hash.Add(instruction.getOpcode() | (instruction.getRawSubclassOptionalData() << 8) |
               (Word(instruction.getNumOperands()) << 32),
           of(instruction.getType()));
  if (const uint64_t fields = OfMemoryFields(instruction)) hash.Add(fields);
  AddAttachments(instruction, of, hash);
  using llvm::Instruction;
  switch (instruction.getOpcode()) {
    case Instruction::ICmp:
    case Instruction::FCmp:
      hash.Add(cast<llvm::CmpInst>(instruction).getPredicate());
      break;
    case Instruction::LandingPad:
      hash.Add(Word(cast<llvm::LandingPadInst>(instruction).isCleanup()));
      break;
    case Instruction::CatchSwitch:
      hash.Add(Word(cast<llvm::CatchSwitchInst>(instruction).hasUnwindDest()));
      break;
    case Instruction::GetElementPtr:
      hash.Add(of(cast<llvm::GetElementPtrInst>(instruction).getSourceElementType()));
      break;
    case Instruction::Call:
    case Instruction::Invoke:
    case Instruction::CallBr: {
      const auto& call = cast<llvm::CallBase>(instruction);
      const auto* plain = dyn_cast<llvm::CallInst>(&call);
      hash.Add(of(call.getFunctionType()), of(call.getAttributes()),
               (call.getCallingConv() << 8) | (plain != nullptr ? plain->getTailCallKind() : 0));
      for (const auto& bundle : call.bundle_op_infos()) hash.Add(bundle.Tag->getKey(), bundle.End);
      break;
    }
    case Instruction::Alloca: {
      const auto& slot = cast<llvm::AllocaInst>(instruction);
      hash.Add(of(slot.getAllocatedType()), llvm::Log2(slot.getAlign()) |
                                                (Word(slot.isSwiftError()) << 8) |
                                                (Word(slot.isUsedWithInAlloca()) << 9));
      break;
    }
    case Instruction::Switch:
      for (const auto& each : cast<llvm::SwitchInst>(instruction).cases())
        hash.Add(of(each.getCaseValue()));
      break;
    case Instruction::ShuffleVector:
      for (const int lane : cast<llvm::ShuffleVectorInst>(instruction).getShuffleMask())
        hash.Add(lane);
      break;
    case Instruction::ExtractValue:
      for (const unsigned index : cast<llvm::ExtractValueInst>(instruction).indices())
        hash.Add(index);
      break;
    case Instruction::InsertValue:
      for (const unsigned index : cast<llvm::InsertValueInst>(instruction).indices())
        hash.Add(index);
      break;
    default:
      break;
  }
  return hash.value();
}

}  // namespace

// Leaves out the operands that are arguments, blocks or instructions: Body adds those.
uint64_t IrHasher::OfInstruction(const llvm::Instruction& instruction, uint64_t site) {
  Hash hash;
  const ByContent of{*this};
  saw_opaque_ |= instruction.DebugMarker != nullptr && instruction.hasDbgRecords();
  hash.Add(WithBlocks(OfFields(instruction, of), instruction, of));
  uint64_t position = 0;
  for (const llvm::Value* operand : instruction.operand_values()) {
    ++position;
    if (const auto* constant = dyn_cast<llvm::Constant>(operand)) {
      hash.Add(position + OfConstant(*constant));
      if (constant->hasUseList()) sites_[&instruction] = site;
    } else if (const auto* metadata = dyn_cast<llvm::MetadataAsValue>(operand)) {
      hash.Add(OfMetadata(metadata->getMetadata()));
    } else if (isa<llvm::InlineAsm>(operand)) {
      hash.Add(OfText(*operand));
    }
  }
  return hash.value();
}

IrHasher::Part IrHasher::Body(const llvm::Function& function) {
  places_.clear();
  uint32_t count = 0;
  for (const llvm::BasicBlock& block : function) {
    places_.try_emplace(&block, ++count);
    for (const llvm::Instruction& instruction : block) places_.try_emplace(&instruction, ++count);
  }

  // Each local operand is one use. Their sum is what prints, and their sequence the order.
  const auto add_uses = [&](const llvm::Value& value, Hash& order) {
    uint64_t sum = 0;
    for (const llvm::Use& use : value.uses()) {
      const uint64_t edge = HashOf(PlaceOf(use.getUser()), OperandNumber(use));
      sum += edge;
      order.Add(edge);
    }
    return sum;
  };
  const uint64_t name = OfName(function);
  Hash look;
  Hash order;
  for (const llvm::Argument& argument : function.args()) look.Add(add_uses(argument, order));
  count = 0;
  for (const llvm::BasicBlock& block : function) {
    // A block's predecessors print in the order of its uses. Its address may be a dead constant.
    look.Add(0);
    add_uses(block, order);
    for (const llvm::Use& use : block.uses()) {
      if (isa<llvm::Instruction>(use.getUser()))
        look.Add(PlaceOf(use.getUser()), OperandNumber(use));
    }
    for (const llvm::Instruction& instruction : block) {
      look.Add(OfInstruction(instruction, name + ++count) + add_uses(instruction, order));
    }
  }
  return Finish(look.value(), order.value());
}

IrHasher::Part IrHasher::Header(const llvm::GlobalValue& global) {
  Hash hash;
  hash.Add(OfName(global), OfType(global.getValueType()), global.getAddressSpace(),
           global.getValueID(), global.getLinkage(), global.getVisibility(),
           Word(global.getUnnamedAddr()), global.getDLLStorageClass(), global.getThreadLocalMode(),
           Word(global.isDSOLocal()), Word(global.isDeclaration()));
  if (global.hasPartition()) hash.Add(global.getPartition());
  if (const auto* object = dyn_cast<llvm::GlobalObject>(&global)) {
    if (object->hasSection()) hash.Add(object->getSection());
    if (const llvm::Comdat* comdat = object->getComdat()) {
      hash.Add(comdat->getName(), comdat->getSelectionKind());
    }
    AddAttachments(*object, ByContent{*this}, hash);
  }
  if (const auto* variable = dyn_cast<llvm::GlobalVariable>(&global)) {
    hash.Add(llvm::encode(variable->getAlign()), Word(variable->isConstant()),
             Word(variable->isExternallyInitialized()), OfAttributes(variable->getAttributes()),
             Word(variable->hasSanitizerMetadata()), variable->getCodeModelRaw());
    if (variable->hasSanitizerMetadata()) {
      const auto& marks = variable->getSanitizerMetadata();
      hash.Add(Word(marks.NoAddress), Word(marks.NoHWAddress), Word(marks.Memtag),
               Word(marks.IsDynInit));
    }
    return Finish(hash.value());
  }
  if (const auto* function = dyn_cast<llvm::Function>(&global)) {
    hash.Add(llvm::encode(function->getAlign()), function->getCallingConv(),
             OfAttributes(function->getAttributes()));
    if (function->hasGC()) hash.Add(function->getGC());
  }
  // A personality, prefix or prologue; an aliasee or resolver.
  for (const llvm::Use& operand : global.operands()) {
    const auto* constant = llvm::cast_or_null<llvm::Constant>(operand.get());  // Not yet verified.
    if (constant != nullptr && !constant->isNullValue())
      hash.Add(operand.getOperandNo(), OfConstant(*constant));
  }
  return Finish(hash.value());
}

IrHasher::Part IrHasher::Rest(const llvm::Module& module) {
  Part part = Surroundings(module);
  for (const llvm::GlobalVariable& variable : module.globals()) {
    if (variable.hasInitializer())
      part.look = HashOf(part.look, OfConstant(*variable.getInitializer()));
  }
  return part;
}

IrHasher::Part IrHasher::Surroundings(const llvm::Module& module) {
  Hash hash;
  hash.Add(module.getModuleInlineAsm(), module.getDataLayoutStr(), module.getSourceFileName(),
           module.getTargetTriple().str());
  for (const llvm::NamedMDNode& named : module.named_metadata()) {
    hash.Add(named.getName());
    for (const llvm::MDNode* node : named.operands()) hash.Add(OfMetadata(node));
  }
  return Finish(hash.value());
}

// A constant that nothing uses counts too: it does not print, but passes see it as a use.
uint64_t IrHasher::OfUses(const llvm::Constant& constant) {
  uint64_t hash = 0;
  for (const llvm::Use& use : constant.uses()) {
    uint64_t site = 0;
    if (const auto* global = dyn_cast<llvm::GlobalValue>(use.getUser())) {
      site = OfName(*global);
    } else if (const auto* user = dyn_cast<llvm::Constant>(use.getUser())) {
      site =
          Remember(constant_uses_, user, [&] { return HashOf(OfConstant(*user), OfUses(*user)); });
    } else {
      site = sites_.lookup(use.getUser());
    }
    hash = HashOf(hash, site, OperandNumber(use));
  }
  return hash;
}

uint64_t IrHasher::GlobalUseOrder(const llvm::Module& module) {
  Hash hash;
  for (const llvm::GlobalValue& global : module.global_values()) hash.Add(OfUses(global));
  return hash.value();
}

IrHasher::Part IrHasher::Finish(uint64_t look, uint64_t use_order) {
  nodes_.clear();
  return {look, use_order, std::exchange(distinct_, {})};
}

}  // namespace optgym
