#include "service/datasets/install/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <map>
#include <sstream>
#include <vector>

#include "absl/strings/str_cat.h"
#include "service/base/files/paths.h"
#include "service/base/names.h"
#include "service/datasets/catalog/compiler_flags.h"
#include "service/datasets/install/progress.h"

namespace optgym {
namespace {

constexpr int64_t kBytesPerMember = 512;  // So that empty ones count too.

// Reads an archive's members in order, and counts their bytes against a limit. It owns libarchive's
// handle. For one thread.
class Reader {
 public:
  Reader(fs::path path, int64_t max_bytes) : path_(std::move(path)), max_bytes_(max_bytes) {}
  Reader(const Reader&) = delete;
  ~Reader() { archive_read_free(archive_); }

  Status Open(std::initializer_list<int (*)(archive*)> formats) {
    // Only filters that are built in: libarchive would run other programs for the rest.
    for (const auto filter : {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                              archive_read_support_filter_xz, archive_read_support_filter_zstd}) {
      filter(archive_);
    }
    for (const auto format : formats) format(archive_);
    if (archive_read_open_filename(archive_, path_.c_str(), 64 << 10) != ARCHIVE_OK) {
      return Unreadable();
    }
    return {};
  }

  // Null at the end.
  Result<archive_entry*> Next() {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(archive_, &entry);
    if (status == ARCHIVE_EOF) return {nullptr};
    if (status < ARCHIVE_WARN || archive_entry_pathname(entry) == nullptr) return Unreadable();
    OPTGYM_TRY(Count(kBytesPerMember));
    return entry;
  }

  Status CopyTo(std::ostream& out) {
    std::array<char, 64 << 10> block;
    while (out) {
      const la_ssize_t size = archive_read_data(archive_, block.data(), block.size());
      if (size < 0) return Unreadable();
      if (size == 0) break;
      OPTGYM_TRY(Count(size));
      out.write(block.data(), size);
    }
    return {};
  }

  int64_t position() const { return archive_filter_bytes(archive_, -1); }

  Error Refuse(std::string_view why) const {
    return {Code::kInvalidArgument, "BAD_ARCHIVE",
            absl::StrCat("can't unpack ", path_.filename().native(), ": ", why)};
  }

 private:
  Error Unreadable() const {
    return Refuse(absl::StrCat(absl::NullSafeStringView(archive_error_string(archive_)),
                               "; it must be a whole tar, zip or 7z archive"));
  }

  Status Count(int64_t bytes) {
    bytes_ += bytes;
    if (bytes_ <= max_bytes_) return {};
    return Refuse(absl::StrCat("it holds over ", max_bytes_ >> 20, " MB; raise --max-unpacked-mb"));
  }

  const fs::path path_;
  const int64_t max_bytes_;
  int64_t bytes_ = 0;
  archive* const archive_ = archive_read_new();
};

Status WriteMember(Reader& reader, const fs::path& path) {
  OPTGYM_TRY(MakeFolder(path.parent_path()));
  std::ofstream file(path, std::ios::binary);
  OPTGYM_TRY(reader.CopyTo(file));
  file.close();
  if (!file) return SystemError("write", path);
  return {};
}

// `links` maps members to their targets, both relative to `folder`.
Status MakeLinks(std::map<fs::path, fs::path> links, const fs::path& folder) {
  const auto make = [&](const auto& each) {
    const fs::path from = folder / each.second.lexically_normal();
    const fs::path to = folder / each.first;
    return StaysInside(each.second.native()) && IsFile(from) && MakeFolder(to.parent_path()).ok() &&
           link(from.c_str(), to.c_str()) == 0;
  };
  // A link may lead to another link.
  for (int depth = 0; depth < 8 && std::erase_if(links, make) > 0; ++depth) continue;
  for (const auto& [name, target] : links) {
    Note("note: left out " + Quote(name.native()) + ", a link to no file in the archive");
  }
  return {};
}

}  // namespace

Status Unpack(const fs::path& archive, const fs::path& folder, int64_t max_bytes,
              const std::function<bool(const std::string&)>& wanted, bool show_progress) {
  Reader reader(archive, max_bytes);
  OPTGYM_TRY(reader.Open({archive_read_support_format_tar, archive_read_support_format_zip,
                          archive_read_support_format_7zip, archive_read_support_format_ar}));
  OPTGYM_TRY(MakeFolder(folder));
  Progress progress("unpacking " + archive.filename().native(), Progress::Unit::kBytes);
  std::error_code ignored;
  const auto size = static_cast<int64_t>(fs::file_size(archive, ignored));
  std::map<fs::path, fs::path> links;
  while (true) {
    OPTGYM_ASSIGN(archive_entry* const entry, reader.Next());
    if (show_progress)
      progress.Update(entry == nullptr ? size : std::min(size, reader.position()), size);
    if (entry == nullptr) return MakeLinks(std::move(links), folder);
    const fs::path name = fs::path(archive_entry_pathname(entry)).lexically_normal();
    if (!StaysInside(name.native())) {
      return reader.Refuse("member " + Quote(name.native()) +
                           " would land outside its folder; pack it with relative names");
    }
    if (wanted && !wanted(name)) continue;
    if (const char* same = archive_entry_hardlink(entry)) {
      links[name] = same;
    } else if (const char* target = archive_entry_symlink(entry)) {
      links[name] = name.parent_path() / target;
    } else if (archive_entry_filetype(entry) == AE_IFREG) {
      OPTGYM_TRY(WriteMember(reader, folder / name));
    }
  }
}

fs::path TopFolder(const fs::path& folder) {
  std::error_code ignored;
  const std::vector<fs::path> entries(fs::directory_iterator(folder, ignored), {});
  return entries.size() == 1 && IsFolder(entries[0]) ? entries[0] : folder;
}

Result<std::string> Decompress(const fs::path& file, int64_t max_bytes) {
  Reader reader(file, max_bytes);
  OPTGYM_TRY(reader.Open({archive_read_support_format_raw}));
  OPTGYM_TRY(reader.Next());
  std::ostringstream text;
  OPTGYM_TRY(reader.CopyTo(text));
  return std::move(text).str();
}

}  // namespace optgym
