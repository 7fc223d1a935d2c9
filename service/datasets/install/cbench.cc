#include "service/datasets/install/cbench.h"

#include <algorithm>
#include <map>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "service/base/files/paths.h"
#include "service/datasets/install/unpack.h"

namespace optgym {
namespace {

constexpr std::string_view kInputs = "runtime_data/";
constexpr std::string_view kRepeats = "_finfo_dataset";  // Each program reads its loop count here.

// The programs that CompilerGym found to give the same output on every run.
// @ stands for the folder of inputs.
const std::map<std::string, std::string_view>& Arguments() {
  static const std::map<std::string, std::string_view> table = {
      {"bitcount", "1125000"},
      {"blowfish", "d @office_data/1.benc output.txt 1234567890abcdeffedcba0987654321"},
      {"bzip2", "-d -k -f -c @bzip2_data/1.bz2"},
      {"crc32", "@telecom_data/1.pcm"},
      {"dijkstra", "@network_dijkstra_data/1.dat"},
      {"gsm", "-fps -c @telecom_gsm_data/1.au"},
      {"jpeg-c", "-dct int -progressive -outfile output.jpeg @consumer_jpeg_data/1.ppm"},
      {"jpeg-d", "-dct int -outfile output.ppm @consumer_jpeg_data/1.jpg"},
      {"patricia", "@network_patricia_data/1.udp"},
      {"qsort", "@automotive_qsort_data/1.dat"},
      {"stringsearch", "@office_data/1.txt @office_data/1.s.txt output.txt"},
      {"stringsearch2", "@office_data/1.txt @office_data/1.s.txt output.txt"},
      {"susan", "@automotive_susan_data/1.pgm output.pgm -c"},
      {"tiff2bw", "@consumer_tiff_data/1.tif output.tif"},
      {"tiff2rgba", "@consumer_tiff_data/1.tif output.tif"},
      {"tiffdither", "@consumer_tiff_data/1.bw.tif output.tif"},
      {"tiffmedian", "@consumer_tiff_data/1.nocomp.tif output.tif"},
  };
  return table;
}

RunConfig RunOf(std::string_view arguments) {
  RunConfig run{.args = absl::StrSplit(absl::StrReplaceAll(arguments, {{"@", kInputs}}), ' ')};
  for (const std::string& word : run.args) {
    if (word.starts_with(kInputs)) run.files.push_back(word);
  }
  run.files.emplace_back(kRepeats);
  return run;
}

}  // namespace

Status UnpackCbenchInputs(const fs::path& archive, const fs::path& root, int64_t max_bytes) {
  return Unpack(archive, root, max_bytes, [](const std::string& member) {
    return std::ranges::any_of(Arguments(), [&](const auto& each) {
      return std::ranges::count(RunOf(each.second).files, member) > 0;
    });
  });
}

Result<std::optional<RunConfig>> CbenchRun(const std::string& program, const fs::path& root) {
  const auto found = Arguments().find(program);
  if (found == Arguments().end()) return {std::nullopt};
  OPTGYM_TRY(WriteFile(root / kRepeats, "1\n"));
  const RunConfig run = RunOf(found->second);
  const auto is_there = [&](const std::string& file) { return IsFile(root / file); };
  return std::ranges::all_of(run.files, is_there) ? std::optional(run) : std::nullopt;
}

}  // namespace optgym
