#ifndef OPTGYM_CLIENT_CONNECTION_CONNECTION_H_
#define OPTGYM_CLIENT_CONNECTION_CONNECTION_H_

#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "optgym/v1/gym.grpc.pb.h"
#include "service/base/error.h"
#include "service/daemon/api/grpc/translate.h"
#include "service/daemon/daemon.h"

namespace optgym {

// Where a daemon is, and how to be let in. The flags of the same names describe each.
struct ConnectionFlags {
  std::string address;  // Empty for a private daemon, which has the next three.
  std::string data_dir;
  std::vector<std::string> backends;  // Besides the usual.
  std::vector<std::string> gcc;
  std::string token_file;
  std::string tls_ca;
  std::string client_cert;
  std::string client_key;
};

// Has the daemon offer the compilers that --gcc has named, and LLVM with the user's Extensions.
Status OfferCompilers(const std::vector<std::string>& words, Daemon::Config& config);

// A client of a running daemon, or else of a private one that it owns. Thread-safe; calls block.
class Connection {
 public:
  static Result<Connection> Open(const ConnectionFlags& flags);
  // Each call gets `metadata`.
  static Connection Over(const std::shared_ptr<grpc::Channel>& channel, Metadata metadata);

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
    OPTGYM_TRY(FromStatus((stub().*method)(&context, request, &response), context));
    return response;
  }

  // Gives `take` each result, as it comes.
  Status Evaluate(const v1::EvaluateRequest& request,
                  const std::function<void(const v1::EvaluateResponse&)>& take,
                  const std::stop_token& stop = {}) const;

 private:
  std::shared_ptr<Daemon> daemon_;
  std::unique_ptr<v1::Gym::Stub> stub_;
  Metadata metadata_;
};

// The observation `name` of a reply, or the error that stands in its place.
Result<const v1::Observation*> ObservationOf(const auto& reply, const std::string& name) {
  const auto error = reply.errors().find(name);
  if (error != reply.errors().end()) return FromMessage(error->second);
  return &reply.observations().at(name);
}

}  // namespace optgym

#endif  // OPTGYM_CLIENT_CONNECTION_CONNECTION_H_
