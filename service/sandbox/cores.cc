#include "service/sandbox/cores.h"

#include <sched.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>

#include "absl/strings/str_cat.h"

namespace optgym {
namespace {

// The same for all the hyper-threads of a core.
std::string PhysicalCore(int core) {
  std::string siblings;
  std::ifstream(absl::StrCat("/sys/devices/system/cpu/cpu", core, "/topology/thread_siblings")) >>
      siblings;
  return siblings.empty() ? absl::StrCat(core) : siblings;
}

// Parents first, so that a process forked meanwhile inherits the new setting.
void MoveTree(pid_t process, const cpu_set_t& cores) {
  std::error_code error;
  for (std::filesystem::directory_iterator thread(absl::StrCat("/proc/", process, "/task"), error);
       !error && thread != std::filesystem::end(thread); thread.increment(error)) {
    sched_setaffinity(std::stoi(thread->path().filename()), sizeof cores, &cores);
    std::ifstream children(thread->path() / "children");
    for (pid_t child = 0; children >> child;) MoveTree(child, cores);
  }
}

void MoveAll(const std::vector<int>& cores) {
  cpu_set_t set;
  CPU_ZERO(&set);
  for (const int core : cores) CPU_SET(core, &set);
  MoveTree(getpid(), set);
}

}  // namespace

const std::vector<int>& AllowedCores() {
  static const auto* const allowed = [] {
    cpu_set_t set;
    if (sched_getaffinity(0, sizeof set, &set) != 0) return new std::vector<int>{0};
    auto* cores = new std::vector<int>();
    for (int core = 0; core < CPU_SETSIZE; ++core) {
      if (CPU_ISSET(core, &set)) cores->push_back(core);
    }
    return cores;
  }();
  return *allowed;
}

ReservedCore::ReservedCore() {
  std::vector<int> others = AllowedCores();
  others.pop_back();
  std::vector<int> apart = others;
  std::erase_if(apart,
                [ours = PhysicalCore(core_)](int core) { return PhysicalCore(core) == ours; });
  if (!others.empty()) MoveAll(apart.empty() ? others : apart);
}

ReservedCore::~ReservedCore() { MoveAll(AllowedCores()); }

}  // namespace optgym
