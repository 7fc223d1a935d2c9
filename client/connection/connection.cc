#include "client/connection/connection.h"

#include <grpcpp/grpcpp.h>

#include "absl/strings/ascii.h"
#include "client/cc/extensions.h"
#include "client/cc/gcc.h"
#include "service/base/files/files.h"
#include "service/daemon/api/grpc/channels.h"
#include "service/sandbox/installation.h"
#include "spdlog/spdlog.h"

namespace optgym {
namespace {

// "" for no file.
Result<std::string> ReadIfGiven(const std::string& path) {
  return path.empty() ? std::string() : ReadFile(path);
}

Result<std::shared_ptr<grpc::ChannelCredentials>> Credentials(const ConnectionFlags& flags) {
  grpc::SslCredentialsOptions tls;
  OPTGYM_ASSIGN(tls.pem_root_certs, ReadIfGiven(flags.tls_ca));
  OPTGYM_ASSIGN(tls.pem_cert_chain, ReadIfGiven(flags.client_cert));
  OPTGYM_ASSIGN(tls.pem_private_key, ReadIfGiven(flags.client_key));
  const bool secure = !flags.tls_ca.empty();
  if (tls.pem_cert_chain.empty() != tls.pem_private_key.empty() ||
      (!tls.pem_cert_chain.empty() && !secure)) {
    return BadFlag("mutual TLS needs all of --tls-ca, --client-cert and --client-key");
  }
  return secure ? grpc::SslCredentials(tls) : grpc::InsecureChannelCredentials();
}

Result<std::string> Token(const ConnectionFlags& flags) {
  OPTGYM_ASSIGN(std::string text, ReadIfGiven(flags.token_file));
  if (text.empty()) text = absl::NullSafeStringView(std::getenv("OPTGYM_TOKEN"));
  std::string token(absl::StripAsciiWhitespace(WithoutByteOrderMark(text)));
  if (std::ranges::all_of(token, absl::ascii_isgraph)) return token;
  return BadFlag("the token must be one word of ASCII characters, without its name");
}

}  // namespace

Status OfferCompilers(const std::vector<std::string>& words, Daemon::Config& config) {
  std::set<std::string> names;
  for (const std::string& word : words) {
    OPTGYM_ASSIGN(std::string found, FindGcc(word));
    if (!names.insert(fs::path(found).filename()).second)
      return BadFlag("--gcc: two compilers are named " + fs::path(found).filename().native() +
                     "; make a link of another name to one");
    config.backend_arguments["gcc"].push_back(std::move(found));
  }
  OPTGYM_ASSIGN(const Extensions extensions, Extensions::OfThisProcess());
  std::vector<std::string>& usual = config.backend_arguments["llvm"] = extensions.Arguments();
  if (const auto llvm = std::ranges::find(config.backends, "llvm");
      llvm != config.backends.end() && !extensions.plugins.empty()) {
    // Its forks cost more, so it serves no more than it must.
    config.backends.insert(llvm, extensions.Backend());
    std::vector<std::string>& shared = config.backend_arguments[extensions.Backend()] = usual;
    shared.insert(shared.end(), {"--only", "llvm-passes"});
    usual.insert(usual.end(), {"--without", "llvm-passes"});
  }
  config.copied_files = extensions.Files();
  return {};
}

Result<Connection> Connection::Open(const ConnectionFlags& flags) {
  Connection connection;
  std::string address = flags.address;
  std::shared_ptr<grpc::ChannelCredentials> credentials = grpc::InsecureChannelCredentials();
  if (address.empty()) {
    spdlog::set_level(spdlog::level::err);
    Daemon::Config config{.data_dir = flags.data_dir};
    config.backends.insert(config.backends.end(), flags.backends.begin(), flags.backends.end());
    OPTGYM_TRY(OfferCompilers(flags.gcc, config));
    OPTGYM_ASSIGN(connection.daemon_, Daemon::Start(config));
    address = connection.daemon_->address();
  } else {
    if (!flags.backends.empty())
      return BadFlag("--backend is for a private daemon; give it to the one at --address");
    OPTGYM_ASSIGN(credentials, Credentials(flags));
    OPTGYM_ASSIGN(const std::string token, Token(flags));
    if (!token.empty()) connection.metadata_["authorization"] = "Bearer " + token;
  }
  connection.stub_ =
      v1::Gym::NewStub(grpc::CreateCustomChannel(address, credentials, ClientArguments(address)));
  return connection;
}

Connection Connection::Over(const std::shared_ptr<grpc::Channel>& channel, Metadata metadata) {
  Connection connection;
  connection.stub_ = v1::Gym::NewStub(channel);
  connection.metadata_ = std::move(metadata);
  return connection;
}

Status Connection::Evaluate(const v1::EvaluateRequest& request,
                            const std::function<void(const v1::EvaluateResponse&)>& take,
                            const std::stop_token& stop) const {
  grpc::ClientContext context;
  const std::stop_callback cancel(stop, [&] { context.TryCancel(); });
  Prepare(context);
  const auto results = stub().Evaluate(&context, request);
  for (v1::EvaluateResponse next; results->Read(&next);) take(next);
  return FromStatus(results->Finish(), context);
}

void Connection::Prepare(grpc::ClientContext& context) const {
  for (const auto& [name, value] : metadata_) context.AddMetadata(name, value);
}

}  // namespace optgym
