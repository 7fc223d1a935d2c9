// Looks up inherited settings with toml++ paths.
#include <toml++/toml.h>

#include <string>
#include <string_view>

// Finds `key` in the table at `scope`, or else in the nearest table around it.
const toml::node* FindInherited(const toml::table& root, std::string_view scope,
                                std::string_view key) {
  for (toml::path at(scope);; at = at.parent()) {
    if (const toml::node* found = root.at_path(at + key).node()) return found;
    if (at.empty()) return nullptr;
  }
}

std::string Rebase(std::string_view path, size_t dropped, std::string_view base) {
  toml::path whole(path);
  if (dropped > whole.size()) return {};
  return whole.subpath(dropped, whole.size() - dropped).prepend(base).str();
}
