// Exports an array of toml++ nodes as a stream of YAML documents.
#include <toml++/toml.h>

#include <ostream>

void WriteYamlStream(std::ostream& out, const toml::array& documents) {
  for (const toml::node& document : documents) {
    out << "---\n" << toml::yaml_formatter(document) << '\n';
  }
}
