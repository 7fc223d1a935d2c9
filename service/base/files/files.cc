#include "service/base/files/files.h"

#include <fcntl.h>
#include <openssl/sha.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"

namespace optgym {
namespace {

std::error_code LastError() { return {errno, std::generic_category()}; }

// The lock lasts until the descriptor is closed, or the process ends. -1 if it can't be had.
int LockFolder(const fs::path& path, int how) {
  const int folder = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0 || flock(folder, how) == 0) return folder;
  close(folder);
  return -1;
}

}  // namespace

Error FileError(std::string_view verb, const fs::path& path, std::error_code error) {
  const bool full = error == std::errc::no_space_on_device;
  return {full ? Code::kResourceExhausted : Code::kUnavailable, "DISK",
          absl::StrCat("can't ", verb, " ", path.native(), ": ", error.message())};
}

Result<std::string> ReadFile(const fs::path& path) {
  std::FILE* file = std::fopen(path.c_str(), "rbe");
  if (file == nullptr) return FileError("read", path, LastError());
  const absl::Cleanup closer = [&] { std::fclose(file); };
  std::string bytes;
  std::array<char, 64 << 10> block;
  while (std::feof(file) == 0) {
    bytes.append(block.data(), std::fread(block.data(), 1, block.size(), file));
    if (std::ferror(file) != 0) return FileError("read", path, LastError());
  }
  return bytes;
}

Status WriteFile(const fs::path& path, std::string_view bytes, bool sync) {
  if (path.has_parent_path()) OPTGYM_TRY(MakeFolder(path.parent_path()));
  std::FILE* file = std::fopen(path.c_str(), "wbe");
  if (file == nullptr) return FileError("write", path, LastError());
  const absl::Cleanup closer = [&] { std::fclose(file); };
  if (std::fwrite(bytes.data(), 1, bytes.size(), file) != bytes.size() || std::fflush(file) != 0 ||
      (sync && fsync(fileno(file)) != 0)) {
    return FileError("write", path, LastError());
  }
  return {};
}

Status ReplaceFile(const fs::path& path, std::string_view bytes) {
  const fs::path partial = path.native() + "." + std::to_string(getpid()) + ".partial";
  const absl::Cleanup remover = [&] { unlink(partial.c_str()); };
  OPTGYM_TRY(WriteFile(partial, bytes, /*sync=*/true));
  if (std::rename(partial.c_str(), path.c_str()) != 0) return FileError("write", path, LastError());
  return {};
}

std::string_view WithoutByteOrderMark(std::string_view text) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(kMark) ? kMark.size() : 0);
}

Status MakeFolder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) return FileError("make", path, error);
  return {};
}

int64_t FolderBytes(const fs::path& folder, int64_t if_unreadable) {
  constexpr int64_t kBytesPerFile = 4096;  // So that empty files count too.
  int64_t bytes = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error); !error && entry != fs::end(entry);
       entry.increment(error)) {
    std::error_code no_file;
    const uintmax_t size = entry->is_symlink(no_file) ? 0 : entry->file_size(no_file);
    bytes += kBytesPerFile + (no_file ? 0 : static_cast<int64_t>(size));
  }
  return error == std::errc::permission_denied ? bytes + if_unreadable : bytes;
}

std::string Sha256(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  return absl::BytesToHexString({reinterpret_cast<const char*>(digest.data()), digest.size()});
}

namespace {

// A user's program may have taken its own permissions from the folders that it made.
void RemoveFolder(const fs::path& folder) {
  std::error_code error;
  fs::remove_all(folder, error);
  if (error != std::errc::permission_denied) return;
  for (fs::recursive_directory_iterator entry(folder, error); !error && entry != fs::end(entry);
       entry.increment(error)) {
    if (fs::is_directory(entry->symlink_status(error)))
      fs::permissions(*entry, fs::perms::owner_all, error);
  }
  fs::remove_all(folder, error);
}

}  // namespace

Result<std::shared_ptr<TempFolder>> TempFolder::In(const fs::path& parent) {
  OPTGYM_TRY(MakeFolder(parent));
  std::string path = parent / "XXXXXX";
  if (mkdtemp(path.data()) == nullptr) return FileError("write in", parent, LastError());
  return std::make_shared<TempFolder>(path);
}

TempFolder::~TempFolder() { RemoveFolder(path_); }

Result<bool> TempFolder::MoveTo(const fs::path& target) const {
  OPTGYM_TRY(MakeFolder(target.parent_path()));
  if (std::rename(path_.c_str(), target.c_str()) == 0) return true;
  if (errno == ENOTEMPTY || errno == EEXIST) return false;
  return FileError("make", target, LastError());
}

Result<std::unique_ptr<ScratchSpace>> ScratchSpace::In(const fs::path& parent) {
  OPTGYM_TRY(MakeFolder(parent));
  const int parent_lock = LockFolder(parent, LOCK_EX);
  const absl::Cleanup unlock = [&] { close(parent_lock); };
  std::error_code ignored;
  for (const fs::path& other : fs::directory_iterator(parent, ignored)) {
    if (const int lock = LockFolder(other, LOCK_EX | LOCK_NB); lock >= 0) {
      RemoveFolder(other);
      close(lock);
    }
  }
  OPTGYM_ASSIGN(auto folder, TempFolder::In(parent));
  return std::make_unique<ScratchSpace>(folder, LockFolder(folder->path(), LOCK_EX));
}

ScratchSpace::~ScratchSpace() {
  folder_.reset();
  close(lock_);
}

}  // namespace optgym
