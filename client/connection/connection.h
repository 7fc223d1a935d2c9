#ifndef OPTGYM_CLIENT_CONNECTION_CONNECTION_H_
#define OPTGYM_CLIENT_CONNECTION_CONNECTION_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/flags/declare.h"
#include "optgym/v1/gym.grpc.pb.h"
#include "service/env/error.h"
#include "service/rpc/translate.h"

ABSL_DECLARE_FLAG(std::string, address);
ABSL_DECLARE_FLAG(std::string, data_dir);

namespace optgym {

class Daemon;

// A client of the daemon at --address, or else of a private one that lives as long as this does.
class Connection {
 public:
  // The flags that Open reads.
  static std::vector<std::string> Flags() {
    return {"address", "data_dir", "token_file", "tls_ca", "client_cert", "client_key"};
  }

  static Result<Connection> Open();

  v1::Gym::Stub& stub() const { return *stub_; }

  // Adds the token.
  void Prepare(grpc::ClientContext& context) const;

  // As in `Call(&v1::Gym::Stub::Reset, request)`.
  template <typename Request, typename Response>
  Result<Response> Call(grpc::Status (v1::Gym::Stub::*method)(grpc::ClientContext*, const Request&,
                                                              Response*),
                        const Request& request) const {
    grpc::ClientContext context;
    Prepare(context);
    Response response;
    OPTGYM_TRY(FromStatus((stub().*method)(&context, request, &response)));
    return response;
  }

 private:
  std::shared_ptr<Daemon> daemon_;
  std::unique_ptr<v1::Gym::Stub> stub_;
  std::string token_;
};

// The observation `name` of a reply, or the error that stands in its place.
Result<const v1::Observation*> ObservationOf(const auto& reply, const std::string& name) {
  const auto error = reply.errors().find(name);
  if (error != reply.errors().end()) return FromMessage(error->second);
  return &reply.observations().at(name);
}

}  // namespace optgym

#endif  // OPTGYM_CLIENT_CONNECTION_CONNECTION_H_
