#ifndef OPTGYM_SERVICE_WORKER_IMAGE_H_
#define OPTGYM_SERVICE_WORKER_IMAGE_H_

#include <cstdint>

namespace optgym {

// A file in memory that holds all the state of a small worker. A spare worker loads it several
// times faster than a new one is forked.
class Image {
 public:
  // With room for kLargestImage. `file()` is -1 if there is none to be had.
  explicit Image(int64_t heap_bytes);
  Image(const Image&) = delete;
  ~Image();

  int file() const { return file_; }
  int64_t heap_bytes() const { return heap_bytes_; }
  // The memory that it takes, or 0 if it was not saved whole.
  int64_t SavedBytes() const;

 private:
  const int file_;
  const int64_t heap_bytes_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_WORKER_IMAGE_H_
