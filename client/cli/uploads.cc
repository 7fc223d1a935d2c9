// `optgym uploads`: the programs and models that one has stored with a daemon.

#include <nlohmann/json.hpp>

#include "absl/strings/str_format.h"
#include "absl/time/time.h"
#include "client/cli/commands.h"

namespace optgym {
namespace {

void PrintUpload(const v1::Upload& upload, bool json) {
  if (json) {
    const nlohmann::ordered_json record = {
        {"name", upload.name()}, {"bytes", upload.bytes()}, {"last_used", upload.last_used()}};
    absl::PrintF("%s\n", record.dump());
  } else {
    absl::PrintF("%-40s %10d kB  last used %s\n", upload.name(), upload.bytes() >> 10,
                 absl::FormatTime("%F %R", absl::FromUnixSeconds(upload.last_used()),
                                  absl::LocalTimeZone()));
  }
}

Status PrintUploads(const Connection& connection, bool json) {
  v1::ListUploadsRequest request;
  do {
    OPTGYM_ASSIGN(const auto page, connection.Call(&v1::Gym::Stub::ListUploads, request));
    for (const v1::Upload& upload : page.uploads()) PrintUpload(upload, json);
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return {};
}

}  // namespace

Status UploadsCommand(const ConnectionFlags& flags, const Words& words, bool json) {
  const bool lists = words.empty() || words == Words{"list"};
  if (!lists && (words[0] != "delete" || words.size() == 1))
    return BadFlag("give `list`, or `delete` and the names of some uploads");
  OPTGYM_ASSIGN(const Connection connection, Connection::Open(flags));
  if (lists) return PrintUploads(connection, json);
  Status status;
  for (const std::string& name : std::span(words).subspan(1)) {
    v1::DeleteUploadRequest request;
    request.set_name(AsUtf8(name));
    const auto deleted = connection.Call(&v1::Gym::Stub::DeleteUpload, request);
    if (deleted.ok()) continue;
    absl::FPrintF(stderr, "optgym: %s: %s\n", name, deleted.error().message);
    status = Error{deleted.error().code, deleted.error().reason, ""};
  }
  return status;
}

}  // namespace optgym
