#include "client/cli/connection.h"

#include "absl/flags/flag.h"
#include "client/cli/subcommand.h"
#include "grpcpp/create_channel.h"
#include "spdlog/spdlog.h"

ABSL_FLAG(std::string, address, "",
          "A running daemon's HOST:PORT. Without it, a private one is started.");

namespace optgym {

Result<Connection> Connection::Open() {
  Connection connection;
  std::string address = absl::GetFlag(FLAGS_address);
  if (address.empty()) {
    spdlog::set_level(spdlog::level::err);
    OPTGYM_ASSIGN(connection.daemon_, Daemon::Start({.data_dir = absl::GetFlag(FLAGS_data_dir)}));
    address = connection.daemon_->address();
  }
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  if (connection.daemon_) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  connection.stub_ = v1::Gym::NewStub(
      grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments));
  return connection;
}

Status Connection::Check(const grpc::Status& status) {
  if (status.ok()) return {};
  return Error{static_cast<Code>(status.error_code()), "RPC_FAILED", status.error_message()};
}

Result<const v1::Observation*> ObservationOf(const v1::Timestep& timestep,
                                             const std::string& name) {
  const auto error = timestep.errors().find(name);
  if (error == timestep.errors().end()) return &timestep.observations().at(name);
  return Error{static_cast<Code>(error->second.code()), error->second.reason(),
               error->second.message()};
}

}  // namespace optgym
