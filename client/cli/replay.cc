// `optgym replay`: plays saved episodes again, and compares them with their records.

#include "client/replay/replay.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/cli/commands.h"
#include "service/base/files/paths.h"

namespace optgym {
namespace {

Result<std::string> VerdictOn(const Connection& connection, const std::string& path) {
  OPTGYM_ASSIGN(const EpisodeFile episode, EpisodeFile::Read(path));
  return Replay(connection, episode);
}

}  // namespace

Status ReplayCommand(const ConnectionFlags& flags, const Words& episodes) {
  std::vector<std::string> paths;
  for (const fs::path path : episodes) {
    if (!IsFolder(path)) {
      paths.push_back(path);
      continue;
    }
    OPTGYM_ASSIGN(const std::vector<std::string> names, FilesUnder(path));
    for (const std::string& name : names) {
      if (name.ends_with(".json")) paths.push_back(path / name);
    }
  }
  if (paths.empty()) return BadFlag("name episode files, or folders that hold some; see --help");
  OPTGYM_ASSIGN(const Connection connection, Connection::Open(flags));
  int invalid = 0;
  for (const std::string& path : paths) {
    const Result<std::string> verdict = VerdictOn(connection, path);
    absl::PrintF("%s: %s\n", path, verdict.ok() ? *verdict : "failed: " + verdict.error().message);
    invalid += verdict.ok() ? 0 : 1;
  }
  if (invalid == 0) return {};
  return Error{Code::kDataLoss, "REPLAY_DIVERGED",
               absl::StrCat(invalid, " of ", paths.size(), " episodes failed")};
}

}  // namespace optgym
