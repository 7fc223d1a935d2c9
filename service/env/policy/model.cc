#include "service/env/policy/model.h"

#include <dlfcn.h>
#include <onnxruntime/core/session/onnxruntime_c_api.h>

#include <fstream>
#include <iterator>

#include "service/base/names.h"
#include "service/env/compilation_session.h"
#include "service/env/no_new_files.h"

namespace optgym {
namespace {

const OrtApi* api = nullptr;
OrtEnv* environment = nullptr;
OrtAllocator* allocator = nullptr;

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

Status Check(OrtStatus* status) {
  if (status == nullptr) return {};
  const Owned<OrtStatus> owned(status, api->ReleaseStatus);
  return BadModel(std::string("ONNX Runtime: ") + api->GetErrorMessage(status));
}

Status StartRuntime() {
  if (environment != nullptr) return {};
  void* library = dlopen("libonnxruntime.so.1", RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) return Error{Code::kUnavailable, "BAD_BACKEND", dlerror()};
  const auto base = reinterpret_cast<decltype(&OrtGetApiBase)>(dlsym(library, "OrtGetApiBase"));
  api = base()->GetApi(ORT_API_VERSION);
  OPTGYM_TRY(Check(api->GetAllocatorWithDefaultOptions(&allocator)));
  return Check(api->CreateEnv(ORT_LOGGING_LEVEL_FATAL, "optgym", &environment));
}

std::string Take(char* text) {
  std::string taken = text;
  allocator->Free(allocator, text);
  return taken;
}

// Calls `use` with a null pointer to the C++ type of `type`. False if there is none.
bool WithType(int type, auto use) {
  if (type == ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT) return use(static_cast<float*>(nullptr)), true;
  if (type == ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE) return use(static_cast<double*>(nullptr)), true;
  if (type == ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32) return use(static_cast<int32_t*>(nullptr)), true;
  if (type == ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64) return use(static_cast<int64_t*>(nullptr)), true;
  return false;
}

Error BadType(const std::string& name) {
  return BadModel(Quote(name) + " must be a tensor of float32, float64, int32 or int64");
}

Result<OrtValue*> ToTensor(const Floats& value, const Model::Input& input) {
  std::vector<int64_t> shape(value.shape.begin(), value.shape.end());
  while (shape.size() < input.shape.size()) shape.insert(shape.begin(), 1);
  OrtValue* tensor = nullptr;
  OPTGYM_TRY(Check(api->CreateTensorAsOrtValue(allocator, shape.data(), shape.size(),
                                               static_cast<ONNXTensorElementDataType>(input.type),
                                               &tensor)));
  void* data = nullptr;
  OPTGYM_TRY(Check(api->GetTensorMutableData(tensor, &data)));
  WithType(input.type, [&]<typename T>(T*) {
    std::copy(value.values.begin(), value.values.end(), static_cast<T*>(data));
  });
  return tensor;
}

Result<std::vector<double>> FromTensor(OrtValue* tensor, const std::string& name) {
  OrtTensorTypeAndShapeInfo* info = nullptr;
  OPTGYM_TRY(Check(api->GetTensorTypeAndShape(tensor, &info)));
  const Owned<OrtTensorTypeAndShapeInfo> owned(info, api->ReleaseTensorTypeAndShapeInfo);
  ONNXTensorElementDataType type{};
  size_t size = 0;
  void* data = nullptr;
  OPTGYM_TRY(Check(api->GetTensorElementType(info, &type)));
  OPTGYM_TRY(Check(api->GetTensorShapeElementCount(info, &size)));
  OPTGYM_TRY(Check(api->GetTensorMutableData(tensor, &data)));
  std::vector<double> values;
  const auto copy = [&]<typename T>(T*) {
    values.assign(static_cast<T*>(data), static_cast<T*>(data) + size);
  };
  if (!WithType(type, copy)) return BadType(name);
  return values;
}

Result<Model::Input> ReadInput(const OrtSession* session, size_t position) {
  char* name = nullptr;
  OPTGYM_TRY(Check(api->SessionGetInputName(session, position, allocator, &name)));
  Model::Input input{Take(name)};
  OrtTypeInfo* info = nullptr;
  OPTGYM_TRY(Check(api->SessionGetInputTypeInfo(session, position, &info)));
  const Owned<OrtTypeInfo> owned(info, api->ReleaseTypeInfo);
  const OrtTensorTypeAndShapeInfo* tensor = nullptr;
  OPTGYM_TRY(Check(api->CastTypeInfoToTensorInfo(info, &tensor)));
  ONNXTensorElementDataType type{};
  if (tensor != nullptr) OPTGYM_TRY(Check(api->GetTensorElementType(tensor, &type)));
  if (!WithType(type, [](auto*) {})) return BadType(input.name);
  input.type = type;
  size_t rank = 0;
  OPTGYM_TRY(Check(api->GetDimensionsCount(tensor, &rank)));
  input.shape.resize(rank);
  OPTGYM_TRY(Check(api->GetDimensions(tensor, input.shape.data(), rank)));
  return input;
}

}  // namespace

Result<std::unique_ptr<Model>> Model::Load(const std::string& path) {
  SetActivity("ONNX Runtime");
  OPTGYM_TRY(StartRuntime());
  std::ifstream file(path, std::ios::binary);
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  OrtSessionOptions* options = nullptr;
  OPTGYM_TRY(Check(api->CreateSessionOptions(&options)));
  const Owned<OrtSessionOptions> owned(options, api->ReleaseSessionOptions);
  OPTGYM_TRY(Check(api->SetIntraOpNumThreads(options, 1)));  // So that it starts no thread.
  OPTGYM_TRY(Check(api->SetInterOpNumThreads(options, 1)));
  OPTGYM_TRY(Check(api->DisableCpuMemArena(options)));
  OrtSession* session = nullptr;
  const NoNewFiles guard;
  const Status made = Check(
      api->CreateSessionFromArray(environment, bytes.data(), bytes.size(), options, &session));
  if (!made.ok()) {
    return BadModel("it is not an ONNX model in a single file (" + made.error().message + ")");
  }
  auto model = std::make_unique<Model>(session);
  OPTGYM_TRY(model->ReadSignature());
  OPTGYM_TRY(model->ReadMetadata());
  return model;
}

Model::~Model() { api->ReleaseSession(session_); }

Status Model::ReadSignature() {
  size_t count = 0;
  OPTGYM_TRY(Check(api->SessionGetInputCount(session_, &count)));
  for (size_t i = 0; i < count; ++i) {
    OPTGYM_ASSIGN(inputs_.emplace_back(), ReadInput(session_, i));
  }
  OPTGYM_TRY(Check(api->SessionGetOutputCount(session_, &count)));
  for (size_t i = 0; i < count; ++i) {
    char* name = nullptr;
    OPTGYM_TRY(Check(api->SessionGetOutputName(session_, i, allocator, &name)));
    outputs_.push_back(Take(name));
  }
  return {};
}

Status Model::ReadMetadata() {
  OrtModelMetadata* metadata = nullptr;
  OPTGYM_TRY(Check(api->SessionGetModelMetadata(session_, &metadata)));
  const Owned<OrtModelMetadata> owned(metadata, api->ReleaseModelMetadata);
  char** keys = nullptr;
  int64_t count = 0;
  OPTGYM_TRY(Check(api->ModelMetadataGetCustomMetadataMapKeys(metadata, allocator, &keys, &count)));
  for (char* key : std::span(keys, count)) {
    char* value = nullptr;
    OPTGYM_TRY(Check(api->ModelMetadataLookupCustomMetadataMap(metadata, allocator, key, &value)));
    metadata_[Take(key)] = Take(value);
  }
  if (keys != nullptr) allocator->Free(allocator, static_cast<void*>(keys));
  return {};
}

Result<std::vector<double>> Model::Run(std::span<const Floats> values,
                                       const std::string& output) const {
  SetActivity("ONNX Runtime");
  std::vector<Owned<OrtValue>> owned;
  std::vector<const OrtValue*> tensors;
  std::vector<const char*> names;
  for (size_t i = 0; i < inputs_.size(); ++i) {
    OPTGYM_ASSIGN(OrtValue * tensor, ToTensor(values[i], inputs_[i]));
    tensors.push_back(owned.emplace_back(tensor, api->ReleaseValue).get());
    names.push_back(inputs_[i].name.c_str());
  }
  const char* const wanted = output.c_str();
  OrtValue* result = nullptr;
  OPTGYM_TRY(Check(api->Run(session_, nullptr, names.data(), tensors.data(), tensors.size(),
                            &wanted, 1, &result)));
  return FromTensor(owned.emplace_back(result, api->ReleaseValue).get(), output);
}

}  // namespace optgym
