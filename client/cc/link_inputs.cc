#include "client/cc/link_inputs.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <memory>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "service/base/files/paths.h"
#include "service/sandbox/installation.h"
#include "service/sandbox/spawn.h"

namespace optgym {
namespace {

using Members = std::vector<LinkInput::Member>;

// The file after one of these is no input.
constexpr std::array kNameOtherFiles = {"-o", "-R", "--just-symbols", "--in-implib",
                                        "--out-implib"};

std::string FirstBytes(const fs::path& path) {
  std::string bytes(18, '\0');
  std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

bool IsObject(std::string_view start) {
  constexpr size_t kElfType = 16;
  return IsCompiled(start) && (!start.starts_with("\177ELF") || start[kElfType] == 1);
}

Result<Members> ReadArchive(const fs::path& path) {
  const std::unique_ptr<archive, int (*)(archive*)> reader(archive_read_new(), archive_read_free);
  archive_read_support_format_ar(reader.get());
  Members members;
  int status = archive_read_open_filename(reader.get(), path.c_str(), 64 << 10);
  for (archive_entry* entry = nullptr; status == ARCHIVE_OK;) {
    status = archive_read_next_header(reader.get(), &entry);
    if (status != ARCHIVE_OK || archive_entry_pathname(entry)[0] == '/') continue;  // A table.
    LinkInput::Member& member =
        members.emplace_back(fs::path(archive_entry_pathname(entry)).filename(),
                             std::string(archive_entry_size(entry), 0));
    archive_read_data(reader.get(), member.bytes.data(), member.bytes.size());
  }
  if (status == ARCHIVE_EOF) return members;
  return Error{Code::kInvalidArgument, "BAD_FILE",
               absl::StrCat("can't read ", path.native(), ": ",
                            absl::NullSafeStringView(archive_error_string(reader.get())))};
}

Result<std::string> RunAr(std::vector<std::string> words) {
  words.insert(words.begin(), Installation::OfThisProgram().Tool("llvm-ar"));
  return OutputOf(std::move(words));
}

// It has only the paths of its members.
Result<Members> ReadThinArchive(const fs::path& path) {
  OPTGYM_ASSIGN(const std::string list, RunAr({"t", RealPath(path)}));
  Members members;
  for (const std::string_view file : absl::StrSplit(list, '\n', absl::SkipEmpty())) {
    OPTGYM_ASSIGN(std::string bytes, ReadFile(file));
    members.push_back({fs::path(file).filename(), std::move(bytes)});
  }
  return members;
}

// `name` is what follows -l.
fs::path FindLibrary(const std::string& name, const std::vector<fs::path>& folders,
                     bool only_static) {
  const std::vector<std::string> files =
      name.starts_with(':') ? std::vector{name.substr(1)}
      : only_static         ? std::vector{"lib" + name + ".a"}
                            : std::vector{"lib" + name + ".so", "lib" + name + ".a"};
  for (const fs::path& folder : folders) {
    for (const std::string& file : files) {
      if (IsFile(folder / file)) return folder / file;
    }
  }
  return {};
}

}  // namespace

bool IsCompiled(std::string_view bytes) {
  return bytes.starts_with("\177ELF") || bytes.starts_with("BC\xC0\xDE") ||
         bytes.starts_with(std::string_view("\0asm", 4));
}

bool IsArchive(std::string_view bytes) {
  return bytes.starts_with("!<arch>\n") || bytes.starts_with("!<thin>\n");
}

std::vector<std::string> WithPlainInputs(const std::vector<std::string>& words) {
  std::vector<std::string> plain;
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i].starts_with("-Wl,")) {
      for (const std::string_view part : absl::StrSplit(std::string_view(words[i]).substr(4), ','))
        plain.insert(plain.end(), {"-Xlinker", std::string(part)});
    } else if ((words[i] == "-l" || words[i] == "-L") && i + 1 < words.size() &&
               words[i + 1] != "-Xlinker") {
      plain.push_back(words[i] + words[i + 1]);
      ++i;
    } else {
      plain.push_back(words[i]);
    }
  }
  return plain;
}

Result<std::vector<LinkInput>> FindLinkInputs(const std::vector<std::string>& words) {
  std::vector<fs::path> folders;
  for (const std::string& word : words) {
    if (word.starts_with("-L")) folders.emplace_back(word.substr(2));
  }
  std::vector<LinkInput> inputs;
  bool only_static =
      std::ranges::count(words, "-static") + std::ranges::count(words, "-static-pie") > 0;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (word == "-Bstatic" || word == "-Bdynamic") only_static = word == "-Bstatic";
    if (i > 0 && std::ranges::count(kNameOtherFiles, words[i - 1]) > 0) continue;
    if (word.starts_with('-') && !word.starts_with("-l")) continue;
    LinkInput input{i, word.starts_with("-l") ? FindLibrary(word.substr(2), folders, only_static)
                                              : fs::path(word)};
    if (!IsFile(input.path)) continue;
    const std::string start = FirstBytes(input.path);
    input.is_archive = IsArchive(start);
    if (input.is_archive) {
      OPTGYM_ASSIGN(input.members,
                    start[2] == 't' ? ReadThinArchive(input.path) : ReadArchive(input.path));
    } else if (IsObject(start)) {
      OPTGYM_ASSIGN(std::string bytes, ReadFile(input.path));
      input.members.push_back({input.path.filename(), std::move(bytes)});
    }
    if (!input.members.empty()) inputs.push_back(std::move(input));
  }
  return inputs;
}

Result<fs::path> WriteLinkInput(const LinkInput& input, const fs::path& folder) {
  const fs::path path = folder / input.path.filename();
  if (!input.is_archive) {
    OPTGYM_TRY(WriteFile(path, input.members.front().bytes));
    return path;
  }
  OPTGYM_TRY(WriteFile(path, "!<arch>\n"));
  if (input.members.empty()) return path;
  OPTGYM_ASSIGN(const auto loose, TempFolder::In(folder));
  std::vector<std::string> words = {"qcsD", path};
  for (const LinkInput::Member& member : input.members) {
    words.push_back(loose->path() / absl::StrCat(words.size()) / member.name);  // Names may repeat.
    OPTGYM_TRY(WriteFile(words.back(), member.bytes));
  }
  OPTGYM_TRY(RunAr(std::move(words)));
  return path;
}

}  // namespace optgym
