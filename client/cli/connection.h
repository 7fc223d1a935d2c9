#ifndef OPTGYM_CLIENT_CLI_CONNECTION_H_
#define OPTGYM_CLIENT_CLI_CONNECTION_H_

#include <memory>

#include "optgym/v1/gym.grpc.pb.h"
#include "service/rpc/daemon.h"

namespace optgym {

// A client of the daemon at --address, or else of a private one that lives as long as this does.
class Connection {
 public:
  // The flags that Open reads.
  static std::vector<std::string> Flags() { return {"address", "data_dir"}; }
  static Result<Connection> Open();

  v1::Gym::Stub& stub() const { return *stub_; }

  // As in `Call(&v1::Gym::Stub::Reset, request)`.
  template <typename Request, typename Response>
  Result<Response> Call(grpc::Status (v1::Gym::Stub::*method)(grpc::ClientContext*, const Request&,
                                                              Response*),
                        const Request& request) const {
    grpc::ClientContext context;
    Response response;
    OPTGYM_TRY(Check((stub().*method)(&context, request, &response)));
    return response;
  }

  static Status Check(const grpc::Status& status);

 private:
  std::unique_ptr<Daemon> daemon_;
  std::unique_ptr<v1::Gym::Stub> stub_;
};

// The observation `name` of a reply, or the error that stands in its place.
Result<const v1::Observation*> ObservationOf(const v1::Timestep& timestep, const std::string& name);

}  // namespace optgym

#endif  // OPTGYM_CLIENT_CLI_CONNECTION_H_
