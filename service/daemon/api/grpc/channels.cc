#include "service/daemon/api/grpc/channels.h"

#include <arpa/inet.h>

#include "absl/strings/ascii.h"

namespace optgym {

bool IsLoopback(const std::string& host) {
  in_addr address{};
  return absl::AsciiStrToLower(host) == "localhost" || host == "[::1]" ||
         (inet_pton(AF_INET, host.c_str(), &address) == 1 && ntohl(address.s_addr) >> 24 == 127);
}

grpc::ChannelArguments ClientArguments(const std::string& address) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, kClientPingMillis);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 2 * kClientPingMillis);
  arguments.SetInt("grpc.http2.ping_timeout_ms", 2 * kClientPingMillis);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);  // A long step sends nothing else.
  const std::string host = address.substr(0, address.rfind(':'));
  // A daemon that listens everywhere prints the last two as its address.
  if (IsLoopback(host) || host == "0.0.0.0" || host == "[::]")
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return arguments;
}

}  // namespace optgym
