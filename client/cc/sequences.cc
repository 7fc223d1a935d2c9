#include "client/cc/sequences.h"

#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "service/base/files/paths.h"

namespace optgym {
namespace {

constexpr const char* kFormat = "optgym-sequences";
constexpr int kVersion = 2;

}  // namespace

bool Sequences::IsOne(std::string_view text) {
  return absl::StripLeadingAsciiWhitespace(WithoutByteOrderMark(text)).starts_with('{');
}

Result<Sequences> Sequences::Parse(std::string_view text) try {
  const nlohmann::json record = nlohmann::json::parse(text);
  if (record.at("format") != kFormat) {
    return Error{Code::kInvalidArgument, "BAD_MODEL",
                 "it is JSON, but not from `optgym search --save`"};
  }
  if (record.at("version").get<int64_t>() > kVersion) {
    return Error{Code::kFailedPrecondition, "NEWER_FORMAT",
                 "a newer optgym wrote it; upgrade this one"};
  }
  Sequences policy{record.at("env"), record.at("options"), record.at("compiler_version")};
  policy.reward = record.value("reward", "");
  const nlohmann::json digests = record.value("digests", nlohmann::json::object());
  for (const auto& [file, moves] : record.at("files").get_ref<const nlohmann::json::object_t&>())
    policy.files[file] = {MovesFromJson(moves), digests.value(file, Digests())};
  return policy;
} catch (const nlohmann::json::exception& error) {
  return Error{Code::kDataLoss, "BAD_RECORD",
               absl::StrCat("it is no policy from `optgym search --save`: ", error.what())};
}

Status Sequences::Save(const fs::path& path) const {
  nlohmann::ordered_json record = {{"format", kFormat},
                                   {"version", kVersion},
                                   {"env", env},
                                   {"options", options},
                                   {"reward", reward},
                                   {"compiler_version", compiler_version},
                                   {"files", nlohmann::ordered_json::object()}};
  for (const auto& [file, entry] : files) {
    record["files"][file] = MovesAsJson(entry.moves);
    if (!entry.digests.empty()) record["digests"][file] = entry.digests;
  }
  const std::string text = record.dump(1, ' ', false, nlohmann::json::error_handler_t::replace);
  return ReplaceFile(RealPath(path), text + "\n");
}

const Sequences::Entry* Sequences::Find(const fs::path& source) const {
  const std::string whole = RealPath(source);
  for (size_t slash = 0; slash != std::string::npos; slash = whole.find('/', slash + 1)) {
    const fs::path end = whole.substr(slash + 1);
    for (const fs::path& name : {end, fs::path(end).replace_extension()}) {
      if (const auto found = files.find(name); found != files.end()) {
        return found->second.moves.empty() ? nullptr : &found->second;
      }
    }
  }
  return nullptr;
}

}  // namespace optgym
