#include "service/daemon/api/http/method.h"

#include "absl/strings/str_cat.h"
#include "grpcpp/generic/generic_stub.h"
#include "optgym/v1/gym.pb.h"
#include "service/daemon/api/grpc/translate.h"

namespace optgym {
namespace {

constexpr auto kHangUpCheck = std::chrono::milliseconds(20);

// One gRPC call, which it owns. For one thread.
class Forwarded final : public Replies {
 public:
  Forwarded(const DaemonLink& link, const std::string& path, const std::string& request)
      : gone_(link.gone) {
    for (const auto& [name, value] : link.metadata) context_.AddMetadata(name, value);
    call_ = grpc::GenericStub(link.channel).PrepareCall(&context_, path, &queue_);
    call_->StartCall(this);
    if (!Await()) return;
    const grpc::Slice bytes(request);
    call_->WriteLast(grpc::ByteBuffer(&bytes, 1), {}, this);
    Await();
  }

  ~Forwarded() override {
    if (finished_) return;
    context_.TryCancel();
    std::ignore = Finish();
  }

  Result<std::optional<std::string>> Next() override {
    grpc::ByteBuffer buffer;
    call_->Read(&buffer, this);
    if (grpc::Slice bytes; Await() && buffer.DumpToSingleSlice(&bytes).ok())
      return {std::string(bytes.begin(), bytes.end())};
    OPTGYM_TRY(Finish());
    return {std::nullopt};
  }

 private:
  // Waits for the last operation, and gives whether it succeeded.
  bool Await() {
    void* tag = nullptr;
    bool ok = false;
    while (queue_.AsyncNext(&tag, &ok, std::chrono::system_clock::now() + kHangUpCheck) ==
           grpc::CompletionQueue::TIMEOUT) {
      if (gone_()) context_.TryCancel();
    }
    return ok;
  }

  Status Finish() {
    finished_ = true;
    grpc::Status status;
    call_->Finish(&status, this);
    Await();
    return FromStatus(status, context_);
  }

  const std::function<bool()> gone_;
  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> call_;
  bool finished_ = false;
};

}  // namespace

std::vector<HttpMethod> GymMethods() {
  const google::protobuf::ServiceDescriptor& gym =
      *v1::Action::descriptor()->file()->FindServiceByName("Gym");
  std::vector<HttpMethod> methods;
  for (int i = 0; i < gym.method_count(); ++i) {
    if (gym.method(i)->client_streaming()) continue;
    const std::string path = absl::StrCat("/", gym.full_name(), "/", gym.method(i)->name());
    methods.push_back({gym.method(i),
                       [path](const DaemonLink& link,
                              const std::string& request) -> Result<std::unique_ptr<Replies>> {
                         return {std::make_unique<Forwarded>(link, path, request)};
                       }});
  }
  return methods;
}

}  // namespace optgym
