#include "client/connection/connection.h"

#include <grpcpp/grpcpp.h>

#include "absl/flags/flag.h"
#include "absl/strings/ascii.h"
#include "service/daemon/daemon.h"
#include "service/runner/files.h"
#include "service/runner/installation.h"
#include "spdlog/spdlog.h"

namespace {

std::string Variable(const char* name) {
  return std::string(absl::NullSafeStringView(std::getenv(name)));
}

}  // namespace

ABSL_FLAG(std::string, data_dir, optgym::DefaultDataDir(),
          "Where uploaded benchmarks, installed datasets and compiled IR are kept.");
ABSL_FLAG(std::string, address, Variable("OPTGYM_ADDRESS"),
          "A running daemon's HOST:PORT or unix:PATH. Without it, all commands but `status` start "
          "a private one.");
ABSL_FLAG(std::string, token_file, "", "A file that holds the token, in place of $OPTGYM_TOKEN.");
ABSL_FLAG(std::string, tls_ca, Variable("OPTGYM_TLS_CA"),
          "Connects with TLS, and trusts the certificates in this PEM file.");
ABSL_FLAG(std::string, client_cert, Variable("OPTGYM_CLIENT_CERT"),
          "For mutual TLS: a PEM certificate.");
ABSL_FLAG(std::string, client_key, Variable("OPTGYM_CLIENT_KEY"), "Its PEM key.");

namespace optgym {
namespace {

// "" for no file.
Result<std::string> ReadIfGiven(const absl::Flag<std::string>& flag) {
  const std::string path = absl::GetFlag(flag);
  return path.empty() ? std::string() : ReadFile(path);
}

Result<std::shared_ptr<grpc::ChannelCredentials>> Credentials() {
  grpc::SslCredentialsOptions tls;
  OPTGYM_ASSIGN(tls.pem_root_certs, ReadIfGiven(FLAGS_tls_ca));
  OPTGYM_ASSIGN(tls.pem_cert_chain, ReadIfGiven(FLAGS_client_cert));
  OPTGYM_ASSIGN(tls.pem_private_key, ReadIfGiven(FLAGS_client_key));
  const bool secure = !absl::GetFlag(FLAGS_tls_ca).empty();
  if (tls.pem_cert_chain.empty() != tls.pem_private_key.empty() ||
      (!tls.pem_cert_chain.empty() && !secure)) {
    return BadFlag("mutual TLS needs all of --tls-ca, --client-cert and --client-key");
  }
  return secure ? grpc::SslCredentials(tls) : grpc::InsecureChannelCredentials();
}

Result<std::string> Token() {
  OPTGYM_ASSIGN(std::string text, ReadIfGiven(FLAGS_token_file));
  if (text.empty()) text = Variable("OPTGYM_TOKEN");
  std::string token(absl::StripAsciiWhitespace(WithoutByteOrderMark(text)));
  if (std::ranges::all_of(token, absl::ascii_isgraph)) return token;
  return BadFlag("the token must be one word of ASCII characters, without its name");
}

}  // namespace

Result<Connection> Connection::Open() {
  Connection connection;
  std::string address = absl::GetFlag(FLAGS_address);
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  std::shared_ptr<grpc::ChannelCredentials> credentials = grpc::InsecureChannelCredentials();
  if (address.empty()) {
    spdlog::set_level(spdlog::level::err);
    OPTGYM_ASSIGN(connection.daemon_, Daemon::Start({.data_dir = absl::GetFlag(FLAGS_data_dir)}));
    address = connection.daemon_->address();
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  } else {
    OPTGYM_ASSIGN(credentials, Credentials());
    OPTGYM_ASSIGN(connection.token_, Token());
  }
  connection.stub_ = v1::Gym::NewStub(grpc::CreateCustomChannel(address, credentials, arguments));
  return connection;
}

void Connection::Prepare(grpc::ClientContext& context) const {
  if (!token_.empty()) context.AddMetadata("authorization", "Bearer " + token_);
}

}  // namespace optgym
