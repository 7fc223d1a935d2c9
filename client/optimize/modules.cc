#include "client/optimize/modules.h"

#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "service/base/files/paths.h"
#include "service/datasets/import/words.h"
#include "service/datasets/install/unpack.h"

namespace optgym::optimize {
namespace {

constexpr int64_t kLargestLink = int64_t{1} << 30;
constexpr std::array kFlagsLeftOut = {"-o ", "--sysroot", "--chroot", "--print-", "--cref"};

Status AddFile(const std::string& name, const fs::path& path, v1::AddBenchmarkRequest& request) {
  v1::File& file = *request.add_files();
  file.set_name(AsUtf8(name));
  OPTGYM_ASSIGN(*file.mutable_data(), ReadFile(path));
  return {};
}

// `folder` is what lld's --reproduce gives: all that a link has read, and its command line.
Status AddLink(const fs::path& folder, const std::string& object,
               v1::AddBenchmarkRequest& request) {
  OPTGYM_ASSIGN(const std::string text, ReadFile(folder / "response.txt"));
  request.add_flags("-nostdlib");
  if (text.starts_with("--chroot")) request.add_flags("-Wl,--sysroot=.");
  for (const std::string_view line : absl::StrSplit(text, '\n')) {
    if (std::ranges::any_of(kFlagsLeftOut, [&](auto flag) { return line.starts_with(flag); }))
      continue;
    OPTGYM_ASSIGN(std::vector<std::string> words, SplitWords(std::string(line)));
    if (line.starts_with("-L") && words.size() == 1) words = {"-L", words[0].substr(2)};
    if (line.starts_with("-L")) {  // WebAssembly's linker leaves these absolute.
      words[1] = fs::path(words[1]).relative_path().lexically_normal();
      if (!IsFolder(folder / words[1])) continue;
    }
    for (std::string& word : words) {
      // A script such as libc.so names files by absolute paths. lld looks for those under the
      // sysroot only if the script's own path starts with that.
      if (word == object) {
        word = kProgramObject;
      } else if (!word.starts_with('/') && !word.starts_with('-') &&
                 (IsFile(folder / word) || IsFolder(folder / word))) {
        word.insert(0, "./");
      }
      request.add_flags("-Xlinker");
      request.add_flags(AsUtf8(word));
    }
  }
  OPTGYM_ASSIGN(const std::vector<std::string> files, FilesUnder(folder));
  for (const std::string& file : files) {
    if (file != object && file != "response.txt" && file != "version.txt")
      OPTGYM_TRY(AddFile(file, folder / file, request));
  }
  return {};
}

}  // namespace

Result<std::string> Upload(DaemonGroup& daemons, const fs::path& module,
                           const std::vector<std::string>& flags) {
  v1::AddBenchmarkRequest request;
  OPTGYM_TRY(AddFile("program.bc", module, request));
  request.mutable_flags()->Assign(flags.begin(), flags.end());
  return daemons.AddBenchmark(request);
}

Result<std::unique_ptr<LinkedModule>> LinkedModule::For(Workbench& bench, const Sequences& policy,
                                                        const search::Goal& goal) {
  Result<LtoLink> link = bench.replay.Resolve(policy);
  if (!link.ok() && link.error().reason == "BUILD_FAILED") return {nullptr};
  OPTGYM_TRY(Result(link));
  OPTGYM_ASSIGN(const std::string benchmark, Upload(bench.daemons, link->module(), link->Kind()));
  return std::make_unique<LinkedModule>(bench, std::move(*link), goal, benchmark);
}

Result<bool> LinkedModule::Link(const Moves& moves, const fs::path& output,
                                const std::vector<std::string>& more) {
  const auto end = judge_.Observe(moves, {kObjectObservation});
  if (!end.ok()) return end.error().reason == "RPC_FAILED" ? Result<bool>(end.error()) : false;
  const Status linked =
      bench_.replay.Finish(link_, end->observations().at(kObjectObservation).data(), output, more);
  if (!linked.ok() && linked.error().reason != "BUILD_FAILED") return linked.error();
  return linked.ok();
}

Result<std::string> LinkedModule::Publish(const Moves& moves) {
  OPTGYM_ASSIGN(const auto scratch, TempFolder::In(bench_.folder));
  const fs::path& folder = scratch->path();
  OPTGYM_ASSIGN(const bool linked,
                Link(moves, folder / "binary", {"--reproduce=" + (folder / "link.tar").native()}));
  if (!linked) return benchmark_;
  OPTGYM_TRY(Unpack(folder / "link.tar", folder / "unpacked", kLargestLink, nullptr,
                    /*show_progress=*/false));
  v1::AddBenchmarkRequest request;
  OPTGYM_TRY(AddFile("program.bc", link_.module(), request));
  OPTGYM_TRY(
      AddLink(TopFolder(folder / "unpacked"), (folder / kProgramObject).relative_path(), request));
  Result<std::string> name = bench_.daemons.AddBenchmark(request);
  if (name.ok()) return name;
  absl::FPrintF(stderr,
                "optgym: the benchmark has no LinkedSize, since the daemon refuses its link: %s\n",
                name.error().message);
  return benchmark_;
}

}  // namespace optgym::optimize
