#include "service/daemon/store/upload_quota.h"

namespace optgym {
namespace {

constexpr auto kMeasureEvery = std::chrono::minutes(5);

int64_t Megabytes(int64_t bytes) { return (bytes + (1 << 20) - 1) >> 20; }

}  // namespace

Status UploadQuota::Charge(Caller caller, const fs::path& staged) {
  const int64_t bytes = FolderBytes(staged);
  const absl::MutexLock lock(mutex_);
  if (Clock::now() >= measure_at_) {
    bytes_ = 0;
    for (const fs::path& store : stores_) bytes_ += FolderBytes(store);
    for (auto& [each, charged] : charged_) charged = std::min(charged, bytes_);
    measure_at_ = Clock::now() + kMeasureEvery;
  }
  constexpr std::string_view kWhat = "MB of uploads";
  const int64_t most = limits_.max_uploads_mb;
  OPTGYM_TRY(CheckLimit(kWhat, Megabytes(bytes_ + bytes), most, "max-uploads-mb"));
  OPTGYM_TRY(limits_.CheckShare(caller, kWhat, Megabytes(charged_[caller] + bytes), most));
  bytes_ += bytes;
  charged_[caller] += bytes;
  return {};
}

}  // namespace optgym
