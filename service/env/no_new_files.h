#ifndef OPTGYM_SERVICE_ENV_NO_NEW_FILES_H_
#define OPTGYM_SERVICE_ENV_NO_NEW_FILES_H_

#include <sys/resource.h>

namespace optgym {

// While one lives, the process can open no file. Users' input may name files: inline assembly with
// `.incbin`, or a model with external data. The limit is the whole process's, so this is for a
// worker's only thread.
class NoNewFiles {
 public:
  NoNewFiles() {
    getrlimit(RLIMIT_NOFILE, &before_);
    const rlimit none{0, before_.rlim_max};
    setrlimit(RLIMIT_NOFILE, &none);
  }
  NoNewFiles(const NoNewFiles&) = delete;
  ~NoNewFiles() { setrlimit(RLIMIT_NOFILE, &before_); }

 private:
  rlimit before_{};
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_ENV_NO_NEW_FILES_H_
