#ifndef OPTGYM_CLIENT_CC_BUILD_CHOICES_H_
#define OPTGYM_CLIENT_CC_BUILD_CHOICES_H_

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "service/base/files/files.h"

namespace optgym {

// A few flags that a policy can add to every command of a build. A policy names them, and so can't
// give clang any other flag.
struct BuildChoice {
  std::string_view name;
  std::string_view compile;  // Flags, with spaces between them.
  std::string_view link;
  bool is_stock = true;  // A build engineer would think of it.
};

// In the order in which their flags are given.
std::span<const BuildChoice> BuildChoiceTable();

// The choices of one policy. It is a plain value.
struct BuildChoices {
  bool Has(const std::string& name) const { return names.contains(name); }
  // Whether `source` is compiled with the choice.
  bool Reaches(const std::string& name, const fs::path& source) const;

  // `folder` is the policy's. An empty `source` stands for any that is not spared.
  std::vector<std::string> CompileFlags(const fs::path& source, const fs::path& folder) const;
  std::vector<std::string> LinkFlags() const;

  bool operator==(const BuildChoices&) const = default;

  std::set<std::string> names;
  // The choices that a file does without, by the end of its path.
  std::map<std::string, std::set<std::string>> spared;
  std::string profile;  // For the choice `profile`: the name of a file beside the policy.
};

// The ends of `source`'s whole path, the longest first, each with and without its extension.
std::vector<std::string> EndsOf(const fs::path& source);

}  // namespace optgym

#endif  // OPTGYM_CLIENT_CC_BUILD_CHOICES_H_
