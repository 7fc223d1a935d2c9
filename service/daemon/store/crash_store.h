#ifndef OPTGYM_SERVICE_DAEMON_STORE_CRASH_STORE_H_
#define OPTGYM_SERVICE_DAEMON_STORE_CRASH_STORE_H_

#include <string>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "service/base/files/files.h"
#include "service/env/compilation_session.h"

namespace optgym {

// One crash of a compiler, and what is needed to meet it again.
struct Crash {
  std::string name;  // Of its folder. Crashes that have the same name are kept once.
  std::string text;  // For people: the message, the program and the options.
  Reproducer reproducer;
  // For a crash while loading, in place of the reproducer: the files, and a command to read each.
  std::vector<fs::path> inputs;
  std::string load_command;
};

// Keeps a folder for each crash under the data folder, and removes the oldest to stay within a
// size. It borrows `scratch`. Thread-safe; Save blocks.
class CrashStore {
 public:
  CrashStore(fs::path folder, int64_t bytes, const ScratchSpace& scratch)
      : folder_(std::move(folder)), room_(bytes), scratch_(scratch) {}

  bool enabled() const { return room_ > 0; }
  fs::path FolderOf(const Crash& crash) const { return folder_ / crash.name; }

  // Gives whether it is new.
  Result<bool> Save(const Crash& crash) ABSL_LOCKS_EXCLUDED(mutex_);

 private:
  void RemoveOldest() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const fs::path folder_;
  const int64_t room_;
  const ScratchSpace& scratch_;
  absl::Mutex mutex_;  // Held while `folder_` is changed.
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DAEMON_STORE_CRASH_STORE_H_
