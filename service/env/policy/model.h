#ifndef OPTGYM_SERVICE_ENV_POLICY_MODEL_H_
#define OPTGYM_SERVICE_ENV_POLICY_MODEL_H_

#include <map>
#include <memory>
#include <span>

#include "service/base/error.h"
#include "service/env/observation.h"

struct OrtSession;

namespace optgym {

// An ONNX model, run by ONNX Runtime on the calling thread. It owns the runtime's session. Runs in
// a worker's only thread.
class Model {
 public:
  struct Input {
    std::string name;
    std::vector<int64_t> shape;  // -1 where a length varies.
    int type;                    // An ONNXTensorElementDataType.
  };

  static Result<std::unique_ptr<Model>> Load(const std::string& path);
  explicit Model(OrtSession* session) : session_(session) {}
  Model(const Model&) = delete;
  ~Model();

  const std::vector<Input>& inputs() const { return inputs_; }
  const std::vector<std::string>& outputs() const { return outputs_; }
  const std::map<std::string, std::string>& metadata() const { return metadata_; }

  // Takes a value for each of inputs(). Each is converted to its input's type, and gets leading
  // dimensions of 1 up to its input's rank.
  Result<std::vector<double>> Run(std::span<const Floats> values, const std::string& output) const;

 private:
  Status ReadSignature();
  Status ReadMetadata();

  OrtSession* session_;
  std::vector<Input> inputs_;
  std::vector<std::string> outputs_;
  std::map<std::string, std::string> metadata_;
};

inline Error BadModel(const std::string& why) { return {Code::kInvalidArgument, "BAD_MODEL", why}; }

}  // namespace optgym

#endif  // OPTGYM_SERVICE_ENV_POLICY_MODEL_H_
