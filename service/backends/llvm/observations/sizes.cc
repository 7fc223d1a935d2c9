#include "service/backends/llvm/observations/sizes.h"

#include "service/backends/llvm/emit/sizes.h"
#include "service/backends/llvm/ir/stock_passes.h"

namespace optgym {
namespace {

CodeSettings InSections(CodeSettings code) {
  code.flags.function_sections = code.flags.data_sections = true;
  return code;
}

Result<Sizes> SizesOf(ModuleView& view, const CodeSettings& code) {
  OPTGYM_TRY(RunFinishingPasses(view.module()));
  return MeasureSizes(view.module(), code, view.footprints());
}

// The plain path measures the real object file.
Result<ObjectSizes> TotalOf(ModuleView& view, const CodeSettings& code) {
  if (view.footprints() != nullptr) {
    OPTGYM_ASSIGN(const Sizes sizes, SizesOf(view, code));
    return sizes.total;
  }
  OPTGYM_TRY(RunFinishingPasses(view.module()));
  OPTGYM_ASSIGN(const std::string object,
                Emit(view.module(), code, llvm::CodeGenFileType::ObjectFile));
  return MeasureObject(object);
}

Result<Observation> ByFunction(ModuleView& view, bool with_rest) {
  std::vector<std::string> names;
  for (const llvm::Function& function : view.module()) names.emplace_back(function.getName());
  OPTGYM_ASSIGN(const Sizes sizes, SizesOf(view, InSections(view.code())));
  std::vector<int64_t> rows;
  int64_t rest = sizes.total.text + sizes.total.data;
  for (const std::string& name : names) {
    const auto found = name.empty() ? sizes.functions.end() : sizes.functions.find(name);
    rows.push_back(found == sizes.functions.end() ? 0
                   : with_rest                    ? found->second.total()
                                                  : found->second.code);
    rest -= rows.back();
  }
  if (with_rest) rows.push_back(rest);
  return {Ints::Of(std::move(rows))};
}

}  // namespace

Result<Observation> ObjectSize(ModuleView& view) {
  OPTGYM_ASSIGN(const ObjectSizes sizes, TotalOf(view, view.code()));
  return {sizes.text + sizes.data};
}

Result<Observation> ObjectTextSize(ModuleView& view) {
  OPTGYM_ASSIGN(const ObjectSizes sizes, TotalOf(view, view.code()));
  return {sizes.text};
}

Result<Observation> CodeSize(ModuleView& view) {
  OPTGYM_ASSIGN(const ObjectSizes sizes, TotalOf(view, InSections(view.code())));
  return {sizes.text + sizes.data};
}

Result<Observation> FunctionSizes(ModuleView& view) {
  return ByFunction(view, /*with_rest=*/false);
}

Result<Observation> CodeSizeParts(ModuleView& view) { return ByFunction(view, /*with_rest=*/true); }

Result<Observation> CodeSizeMethod(ModuleView& view) {
  OPTGYM_ASSIGN(Sizes sizes, SizesOf(view, InSections(view.code())));
  return {std::move(sizes.method)};
}

}  // namespace optgym
