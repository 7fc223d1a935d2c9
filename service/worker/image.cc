#include "service/worker/image.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "service/worker/protocol.h"

namespace optgym {
namespace {

int NewFile() {
  const int file = memfd_create("optgym-image", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  if (ftruncate(file, kLargestImage) == 0 && fcntl(file, F_ADD_SEALS, F_SEAL_GROW) == 0)
    return file;
  close(file);
  return -1;
}

}  // namespace

Image::Image(int64_t heap_bytes) : file_(NewFile()), heap_bytes_(heap_bytes) {}

Image::~Image() { close(file_); }

int64_t Image::SavedBytes() const {
  uint64_t first_word = 0;  // The worker writes it last.
  struct stat status{};
  if (pread(file_, &first_word, sizeof first_word, 0) <= 0 || first_word == 0) return 0;
  return fstat(file_, &status) == 0 ? status.st_blocks * 512 : 0;
}

}  // namespace optgym
