#include "service/datasets/install/download.h"

#include <curl/curl.h>

#include <array>
#include <cstdio>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "service/base/files/paths.h"
#include "service/datasets/install/progress.h"

namespace optgym {
namespace {

int ShowProgress(void* progress, curl_off_t total, curl_off_t done, curl_off_t /*to_send*/,
                 curl_off_t /*sent*/) {
  static_cast<Progress*>(progress)->Update(done, total);
  return 0;
}

}  // namespace

bool IsUrl(std::string_view location) {
  return location.starts_with("http://") || location.starts_with("https://");
}

Status Download(const std::string& url, const fs::path& path) {
  std::FILE* file = std::fopen(path.c_str(), "wbe");
  if (file == nullptr) return SystemError("write", path);
  CURL* curl = curl_easy_init();
  const absl::Cleanup closer = [&] {
    curl_easy_cleanup(curl);
    std::fclose(file);
  };
  Progress progress("downloading " + path.filename().native(), Progress::Unit::kBytes);
  std::array<char, CURL_ERROR_SIZE> cause{};
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 30L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);  // Gives up after a minute of silence.
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, 60L);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, file);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, cause.data());
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, ShowProgress);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &progress);
  const CURLcode result = curl_easy_perform(curl);
  if (result == CURLE_WRITE_ERROR || std::fflush(file) != 0) return SystemError("write", path);
  if (result == CURLE_OK) return {};
  long response = 0;  // NOLINT(google-runtime-int): libcurl's type.
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &response);
  return Error{response == 404 ? Code::kNotFound : Code::kUnavailable, "DOWNLOAD_FAILED",
               absl::StrCat("can't download ", url, ": ", cause.data(),
                            "; try again, or name a copy with --from")};
}

}  // namespace optgym
