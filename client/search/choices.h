#ifndef OPTGYM_CLIENT_SEARCH_CHOICES_H_
#define OPTGYM_CLIENT_SEARCH_CHOICES_H_

#include <array>
#include <map>
#include <string>

#include "client/search/judge.h"

namespace optgym::search {

// The kinds of choice that the strategy `joint` makes.
enum class Kind : uint8_t { kSettings, kOrder, kInlining, kOwnPasses, kOwnSettings, kSaved };
inline constexpr std::array kKindNames = {"settings",
                                          "pass order",
                                          "inlining",
                                          "passes for single functions",
                                          "settings for single functions",
                                          "the saved policy"};
template <typename T>
struct ByKind : std::array<T, kKindNames.size()> {
  T& of(Kind kind) { return (*this)[static_cast<size_t>(kind)]; }
};

// All the choices for one program. It is a plain value.
struct Choices {
  // Takes apart what AsMoves gave.
  static Choices From(const Goal& goal, const Moves& moves);
  Moves AsMoves(const Goal& goal) const;

  // Of two with the same cost, the one with fewer is better.
  size_t count() const { return settings.size() + calls.size() + pipelines.size() + own.size(); }

  Options settings;     // For the whole file.
  Options calls;        // See CallSetting.
  Candidate pipelines;  // For the whole file.
  Moves own;            // For single functions, after all the rest.
};

// Choices that have been tried, and how much of their gain each kind of trial brought.
struct Weighed {
  Choices choices;
  Parts parts;
  ByKind<double> gains{};
};

// Reads NAME=VALUE.
std::pair<std::string, std::string> SettingOf(std::string_view text);

}  // namespace optgym::search

#endif  // OPTGYM_CLIENT_SEARCH_CHOICES_H_
