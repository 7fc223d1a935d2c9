#ifndef OPTGYM_SERVICE_BASE_FILES_FILES_H_
#define OPTGYM_SERVICE_BASE_FILES_FILES_H_

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "service/base/error.h"

namespace optgym {

namespace fs = std::filesystem;

Result<std::string> ReadFile(const fs::path& path);
// Makes the folders above `path` too. With `sync`, the bytes survive a power cut.
Status WriteFile(const fs::path& path, std::string_view bytes, bool sync = false);
// The same, but whoever reads `path` sees all of the old bytes or all of the new.
Status ReplaceFile(const fs::path& path, std::string_view bytes);
Status MakeFolder(const fs::path& path);
// A failure of the disk, as in: can't `verb` `path`: `error`.
Error FileError(std::string_view verb, const fs::path& path, std::error_code error);

std::string_view WithoutByteOrderMark(std::string_view text);

// The disk that the files below `folder` take. Links are not followed. `if_unreadable` is added if
// permissions hide a part of it.
int64_t FolderBytes(const fs::path& folder, int64_t if_unreadable = 0);

// Lower-case hex.
std::string Sha256(std::string_view bytes);

// Owns a new folder, and removes it with all that it holds unless it has been moved. Any thread may
// use it; its methods and its destructor wait for the disk.
class TempFolder {
 public:
  static Result<std::shared_ptr<TempFolder>> In(const fs::path& parent);
  explicit TempFolder(fs::path path) : path_(std::move(path)) {}
  TempFolder(const TempFolder&) = delete;
  ~TempFolder();

  const fs::path& path() const { return path_; }
  // In one step, so that nobody sees a part of it. False if `target` was there already.
  Result<bool> MoveTo(const fs::path& target) const;

 private:
  fs::path path_;
};

// Owns this process's folder for temporary files under `parent`, so the folders that it hands out
// are gone when it is. Making one removes those that dead processes left behind. Thread-safe.
class ScratchSpace {
 public:
  static Result<std::unique_ptr<ScratchSpace>> In(const fs::path& parent);
  ScratchSpace(std::shared_ptr<TempFolder> folder, int lock)
      : folder_(std::move(folder)), lock_(lock) {}
  ScratchSpace(const ScratchSpace&) = delete;
  ~ScratchSpace();

  Result<std::shared_ptr<TempFolder>> NewFolder() const { return TempFolder::In(folder_->path()); }

 private:
  std::shared_ptr<TempFolder> folder_;
  int lock_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BASE_FILES_FILES_H_
