#include "service/daemon/api/compilergym/cpu_info.h"

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "absl/strings/ascii.h"

namespace optgym::compilergym {
namespace {

namespace fs = std::filesystem;

template <typename T>
T Read(const fs::path& file) {
  T value{};
  std::ifstream(file) >> value;
  return value;
}

std::string ModelName() {
  std::ifstream listing("/proc/cpuinfo");
  for (std::string line; std::getline(listing, line);) {
    if (!line.starts_with("model name")) continue;
    return std::string(absl::StripAsciiWhitespace(line.substr(line.find(':') + 1)));
  }
  return "";
}

std::string Describe() {
  std::set<std::string> cores;
  std::map<std::string, std::set<std::string>> caches;  // Each is known by the CPUs that share it.
  std::map<std::string, int64_t> kilobytes;
  std::error_code ignored;
  for (const fs::path& cpu : fs::directory_iterator("/sys/devices/system/cpu", ignored)) {
    cores.insert(Read<std::string>(cpu / "topology/thread_siblings"));
    for (const fs::path& cache : fs::directory_iterator(cpu / "cache", ignored)) {
      const auto type = Read<std::string>(cache / "type");
      const std::string name = "l" + Read<std::string>(cache / "level") +
                               (type == "Data"          ? "d"
                                : type == "Instruction" ? "i"
                                                        : "");
      caches[name].insert(Read<std::string>(cache / "shared_cpu_map"));
      kilobytes[name] = Read<int64_t>(cache / "size");
    }
  }
  cores.erase("");
  nlohmann::json info = {{"name", ModelName()}, {"cores_count", cores.size()}};
  for (const std::string name : {"l1i", "l1d", "l2", "l3", "l4"}) {
    info[name + "_cache_count"] = caches[name].size();
    info[name + "_cache_size"] = kilobytes.contains(name) ? kilobytes[name] << 10 : -1;
  }
  return info.dump();
}

}  // namespace

const std::string& CpuInfo() {
  static const auto* const info = new std::string(Describe());
  return *info;
}

}  // namespace optgym::compilergym
