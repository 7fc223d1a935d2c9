// Merges, flattens and prunes toml++ tables.
#include <toml++/toml.h>

void Merge(toml::table& base, const toml::table& overlay) {
  for (const auto& [key, value] : overlay) {
    toml::node* existing = base.get(key);
    if (existing != nullptr && existing->is_table() && value.is_table()) {
      Merge(*existing->as_table(), *value.as_table());
    } else if (existing != nullptr && existing->is_array() && value.is_array()) {
      existing->as_array()->push_back(value);
      existing->as_array()->flatten();
    } else {
      base.insert_or_assign(key, value);
    }
  }
}

bool ChangesAnything(const toml::table& base, const toml::table& overlay) {
  toml::table merged = base;
  Merge(merged, overlay);
  return merged.prune() != toml::table(base).prune();
}
