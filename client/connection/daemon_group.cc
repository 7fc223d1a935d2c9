#include "client/connection/daemon_group.h"

#include <algorithm>

#include "absl/strings/str_format.h"

namespace optgym {

Result<std::unique_ptr<DaemonGroup>> DaemonGroup::Open(ConnectionFlags flags,
                                                       const std::vector<std::string>& addresses) {
  auto group = std::make_unique<DaemonGroup>();
  std::string compiler;
  for (const std::string& address : addresses.empty() ? std::vector{flags.address} : addresses) {
    flags.address = address;
    OPTGYM_ASSIGN(Connection connection, Connection::Open(flags));
    const Result<v1::DescribeResponse> described =
        connection.Call(&v1::Gym::Stub::Describe, v1::DescribeRequest());
    if (!described.ok()) {
      Error error = described.error();
      error.message = "the daemon at " + address + ": " + error.message;
      return error;
    }
    if (!compiler.empty() && compiler != described->compiler_version())
      return BadFlag("the daemon at " + address + " has " + described->compiler_version() +
                     ", and the first has " + compiler);
    compiler = described->compiler_version();
    group->members_.push_back({std::move(connection), address, described->stats().at("cores")});
  }
  return group;
}

int64_t DaemonGroup::cores() const {
  int64_t sum = 0;
  for (const Member& member : members_) sum += member.cores;
  return sum;
}

Result<std::string> DaemonGroup::AddBenchmark(const v1::AddBenchmarkRequest& request) {
  std::string name;
  for (Member& member : members_) {
    const auto added = member.connection.Call(&v1::Gym::Stub::AddBenchmark, request);
    const absl::MutexLock lock(mutex_);
    if (added.ok()) {
      name = added->benchmark();
    } else if (!Lose(member, added.error())) {
      return added.error();
    }
  }
  return name;
}

Status DaemonGroup::Share(const std::function<Status(const Connection&)>& work) {
  const auto load = [](const Member& member) {
    return std::pair(member.lost,
                     static_cast<double>(member.calls) / static_cast<double>(member.cores));
  };
  const absl::MutexLock lock(mutex_);
  while (true) {
    Member& member = *std::ranges::min_element(members_, {}, load);
    ++member.calls;
    mutex_.unlock();
    const Status status = work(member.connection);
    mutex_.lock();
    --member.calls;
    if (!Lose(member, status)) return status;
  }
}

bool DaemonGroup::Lose(Member& member, const Status& status) {
  if (status.ok() || status.error().code != Code::kUnavailable) return false;
  if (member.lost) return true;
  if (std::ranges::count(members_, false, &Member::lost) == 1) return false;
  absl::FPrintF(stderr, "optgym: the daemon at %s is unavailable, so the others do its work\n",
                member.address);
  member.lost = true;
  return true;
}

}  // namespace optgym
