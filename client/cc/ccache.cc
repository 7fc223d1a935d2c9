#include "client/cc/ccache.h"

#include <fstream>
#include <iostream>
#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "service/base/files/paths.h"

namespace optgym {

Status MarkForCcache(const BuildCommand& command, const ClangArguments& arguments) {
  // ccache sets that for the compilers that it runs.
  if (!arguments.Has("-E") || arguments.Has("-P") || std::getenv("CCACHE_DISABLE") == nullptr)
    return {};
  std::string text;
  for (const NamedPolicy& policy : command.policies) {
    const std::string path = RealPath(policy.is_server ? fs::path(policy.where) : policy.file);
    // A server may decide otherwise next time, and no such file is there.
    const Result<std::string> bytes =
        policy.is_server ? absl::StrCat(std::random_device()()) : ReadFile(path);
    if (!bytes.ok()) continue;  // The compilation will say so.
    absl::StrAppend(&text, "# 1 \"",
                    absl::StrReplaceAll(path, {{"\"", "?"}, {"\\", "?"}, {"\n", "?"}}),
                    "\"\n# 1 \"<optgym policy ", Sha256(*bytes), ">\"\n");
  }
  OPTGYM_ASSIGN(const Extensions extensions, Extensions::OfThisProcess());
  for (const std::string& path : extensions.Files()) {
    OPTGYM_ASSIGN(const std::string bytes, ReadFile(path));
    absl::StrAppend(&text, "# 1 \"<optgym extension ", Sha256(bytes), ">\"\n");
  }
  const auto flag = std::ranges::find(arguments.words, "-o");
  const std::string output = flag < arguments.words.end() - 1 ? *(flag + 1) : "-";
  std::ofstream file;
  if (output != "-") file.open(output, std::ios::app);
  if ((output == "-" ? std::cout : file) << text << std::flush) return {};
  return SystemError("write", output);
}

}  // namespace optgym
