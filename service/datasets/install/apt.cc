#include "service/datasets/install/apt.h"

#include <unistd.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "service/base/files/paths.h"
#include "service/datasets/install/progress.h"
#include "service/sandbox/sandbox.h"

namespace optgym {
namespace {

using Words = std::vector<std::string>;

// The machine's hooks and extra indexes serve its own lists, not these.
constexpr std::string_view kSettings = R"(
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
Acquire::Languages "none";
)";

Error AptFailure(std::string_view cause) {
  return {Code::kUnavailable, "DOWNLOAD_FAILED",
          absl::StrCat("can't fetch Debian's packages: ", cause,
                       "; put the files that docs/datasets.md names in a folder, and give --from")};
}

// apt needs the network and the user's proxy settings, so it runs unconfined.
Result<std::string> RunApt(const Installation& installation, const fs::path& folder, Words words) {
  const fs::path apt = FindOnPath("apt-get");
  if (apt.empty()) return AptFailure("apt-get is not on PATH");
  words.insert(words.begin(), apt);
  Command command{.argv = std::move(words),
                  .directory = folder,
                  .timeout = std::chrono::minutes(30),
                  .output_bytes = int64_t{1} << 30,
                  .limits = {.may_fork = true}};
  for (char** each = environ; *each != nullptr; ++each) {
    command.environment.insert(
        std::pair<std::string, std::string>(absl::StrSplit(*each, absl::MaxSplits('=', 1))));
  }
  command.environment.emplace("LD_LIBRARY_PATH", "");  // Not the toolchain's libraries.
  OPTGYM_ASSIGN(Outcome outcome, Sandbox(installation, /*required=*/false).Run(command, {}));
  if (outcome.succeeded()) return std::move(outcome.output);
  return AptFailure(absl::StrCat("apt-get ", outcome.Describe(), ": ",
                                 absl::StripAsciiWhitespace(outcome.errors)));
}

// The first source that serves a Debian release, as opposed to its updates or a third party's.
Result<std::string> FindMirror(const Installation& installation, const fs::path& folder) {
  const Words releases = {"bullseye", "bookworm",  "trixie", "forky",   "duke",
                          "sid",      "oldstable", "stable", "testing", "unstable"};
  OPTGYM_ASSIGN(const std::string sources,
                RunApt(installation, folder,
                       {"indextargets", "--no-release-info", "--format",
                        "$(REPO_URI) $(RELEASE) $(COMPONENT)", "Created-By: Packages"}));
  std::string mirror;
  for (const std::string_view line : absl::StrSplit(sources, '\n')) {
    const Words fields = absl::StrSplit(line, ' ');
    if (fields.size() != 3 || fields[2] != "main") continue;
    // Third parties like to call their suite "stable" too, so a code name wins.
    const auto release = std::ranges::find(releases, fields[1]);
    if (release < std::ranges::find(releases, "oldstable")) return fields[0];
    if (release != releases.end() && mirror.empty()) mirror = fields[0];
  }
  if (mirror.empty()) return AptFailure("none of apt's sources is a Debian mirror");
  return mirror;
}

}  // namespace

Status DownloadWithApt(const Installation& installation, const std::string& suite,
                       const std::vector<DebianPackage>& packages, const fs::path& folder) {
  OPTGYM_ASSIGN(const std::string mirror, FindMirror(installation, folder));
  const std::string source = absl::StrCat(" ", mirror, " ", suite, " main\n");
  const fs::path state = folder / "apt";
  OPTGYM_TRY(WriteFile(state / "sources.list",
                       "deb [target=Packages]" + source + "deb-src [target=Sources]" + source));
  OPTGYM_TRY(WriteFile(state / "apt.conf", kSettings));
  OPTGYM_TRY(MakeFolder(state / "lists/partial"));
  OPTGYM_TRY(MakeFolder(state / "empty"));
  const auto apt = [&](Words words) {
    words.insert(words.end(), {"-q", "-c", state / "apt.conf"});
    for (const auto& [option, path] : {std::pair("Dir::Etc::SourceList", state / "sources.list"),
                                       {"Dir::Etc::SourceParts", state / "empty"},
                                       {"Dir::State::Lists", state / "lists"},
                                       {"Dir::State::status", "/dev/null"},
                                       {"Dir::Cache", state}}) {
      words.insert(words.end(), {"-o", absl::StrCat(option, "=", path.native())});
    }
    return RunApt(installation, folder, std::move(words));
  };
  Words sources = {"source", "--download-only", "--only-source", "--tar-only"};
  Words binaries = {"download"};
  for (const DebianPackage& package : packages) {
    (package.is_source ? sources : binaries)
        .push_back(package.version.empty() ? package.name : package.name + "=" + package.version);
  }
  Note("reading the lists of Debian " + suite + " with apt-get");
  OPTGYM_TRY(apt({"update", "--error-on=any"}));
  Note(absl::StrCat("downloading ", packages.size(), " packages with apt-get"));
  OPTGYM_TRY(apt(sources));
  if (binaries.size() > 1) OPTGYM_TRY(apt(binaries));
  return {};
}

}  // namespace optgym
