#include "service/env/models.h"

#include <unistd.h>

#include "service/base/names.h"

namespace optgym {

Result<std::string> FindModel(const std::vector<std::string>& folders, std::string_view name,
                              std::string_view ending) {
  if (name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") == std::string_view::npos) {
    for (std::string path : folders) {
      path.append("/").append(name).append(ending);
      if (access(path.c_str(), R_OK) == 0) return path;
    }
  }
  return Error{Code::kNotFound, "UNKNOWN_MODEL",
               "no model " + Quote(name) +
                   "; Describe lists the shipped ones, and AddModel gives the name of your own"};
}

std::vector<std::string>& ModelFolders() {
  static auto* const folders = new std::vector<std::string>();
  return *folders;
}

}  // namespace optgym
