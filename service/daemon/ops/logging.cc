#include "service/daemon/ops/logging.h"

#include <nlohmann/json.hpp>

#include "absl/log/globals.h"
#include "absl/log/log_sink_registry.h"
#include "absl/time/time.h"
#include "service/base/names.h"
#include "spdlog/formatter.h"
#include "spdlog/spdlog.h"

namespace optgym {
namespace {

// Formats the log as one JSON object on each line, whatever bytes a message quotes.
class JsonLines final : public spdlog::formatter {
 public:
  void format(const spdlog::details::log_msg& entry, spdlog::memory_buf_t& out) override {
    const auto text = [](spdlog::string_view_t view) {
      return std::string(view.data(), view.size());
    };
    const nlohmann::ordered_json record = {
        {"time", absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::FromChrono(entry.time),
                                  absl::UTCTimeZone())},
        {"level", text(spdlog::level::to_string_view(entry.level))},
        {"message", text(entry.payload)}};
    out.append(record.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
  }

  std::unique_ptr<formatter> clone() const override { return std::make_unique<JsonLines>(); }
};

// Passes what gRPC logs through Abseil on to our own log, on any thread.
class GrpcLog final : public absl::LogSink {
 public:
  void Send(const absl::LogEntry& entry) override {
    const bool serious = entry.log_severity() >= absl::LogSeverity::kError;
    spdlog::log(serious ? spdlog::level::err : spdlog::level::debug, "gRPC: {}",
                entry.text_message());
  }
};

Status CheckChoice(const char* kind, const std::string& name,
                   const std::vector<std::string>& known) {
  if (std::ranges::count(known, name) > 0) return {};
  return BadFlag(UnknownName(kind, name, known, ""));
}

}  // namespace

Status SetUpLogging(const std::string& level, const std::string& format) {
  OPTGYM_TRY(CheckChoice("log level", level, {"debug", "info", "warning", "error", "off"}));
  OPTGYM_TRY(CheckChoice("log format", format, {"text", "json"}));
  spdlog::set_level(spdlog::level::from_str(level));
  if (format == "json") spdlog::set_formatter(std::make_unique<JsonLines>());
  static auto* const grpc_log = new GrpcLog;
  absl::AddLogSink(grpc_log);
  absl::SetStderrThreshold(absl::LogSeverity::kFatal);
  return {};
}

}  // namespace optgym
