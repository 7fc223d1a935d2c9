#ifndef OPTGYM_SERVICE_RPC_DAEMON_H_
#define OPTGYM_SERVICE_RPC_DAEMON_H_

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "service/env/error.h"
#include "service/session/limits.h"

namespace optgym {

inline constexpr const char* kVersion = "0.1.0";

// A running daemon. Destroying it lets calls finish for a moment, cancels the rest, and ends every
// process that it started.
class Daemon {
 public:
  struct Config {
    std::string listen = "127.0.0.1:0";  // Port 0 picks a free one.
    bool allow_unauthenticated = false;  // Beyond loopback.
    std::filesystem::path data_dir;
    std::vector<std::string> backends = {
        "llvm"};  // Paths, or names of those that come with optgym.
    bool sandbox = true;
    Limits limits;
  };

  static Result<std::unique_ptr<Daemon>> Start(const Config& config);
  virtual ~Daemon() = default;

  // For clients to connect to.
  virtual const std::string& address() const = 0;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_RPC_DAEMON_H_
