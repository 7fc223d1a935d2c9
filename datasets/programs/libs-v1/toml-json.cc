// Exports toml++ documents as JSON.
#include <toml++/toml.h>

#include <ostream>

void WriteJson(std::ostream& out, const toml::table& document, bool indent) {
  toml::format_flags flags = toml::json_formatter::default_flags;
  if (!indent) flags &= ~toml::format_flags::indentation;
  out << toml::json_formatter(document, flags) << '\n';
}
