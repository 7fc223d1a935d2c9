#include "service/datasets/install/checksum.h"

#include <openssl/evp.h>
#include <openssl/sha.h>

#include <array>
#include <fstream>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "service/base/files/paths.h"
#include "service/datasets/install/progress.h"

namespace optgym {

Result<std::string> Sha256OfFile(const fs::path& path) {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> hash(EVP_MD_CTX_new(),
                                                                     EVP_MD_CTX_free);
  EVP_DigestInit(hash.get(), EVP_sha256());
  std::ifstream file(path, std::ios::binary);
  std::array<char, 64 << 10> block;
  while (file) {
    file.read(block.data(), block.size());
    EVP_DigestUpdate(hash.get(), block.data(), file.gcount());
  }
  if (!file.eof()) return SystemError("read", path);
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  EVP_DigestFinal(hash.get(), reinterpret_cast<unsigned char*>(digest.data()), nullptr);
  return absl::BytesToHexString(digest);
}

Result<std::string> Sha256OfFolder(const fs::path& folder) {
  OPTGYM_ASSIGN(std::vector<std::string> files, FilesUnder(folder));
  OPTGYM_TRY(ForEachFile("hashing", files.size(), [&](size_t i) -> Status {
    OPTGYM_ASSIGN(const std::string content, Sha256OfFile(folder / files[i]));
    files[i] = Sha256(content + files[i]);
    return {};
  }));
  return Sha256(absl::StrJoin(files, ""));
}

}  // namespace optgym
