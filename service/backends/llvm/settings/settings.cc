#include "service/backends/llvm/settings/settings.h"

#include <algorithm>
#include <array>

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/CommandLine.h"
#include "service/base/check.h"
#include "service/base/names.h"

namespace optgym {
namespace {

enum class Reach : uint8_t { kOptimiser, kFunctionCode, kFileCode };

SettingSpec Row(Reach reach, const char* trust, const char* name, llvm::StringRef values,
                std::vector<int64_t> range, const char* description) {
  SettingSpec row{name,
                  description,
                  {},
                  std::move(range),
                  trust,
                  reach != Reach::kOptimiser,
                  reach != Reach::kFileCode};
  for (const llvm::StringRef value : llvm::split(values, ' ')) row.choices.emplace_back(value);
  return row;
}

llvm::cl::Option& OptionNamed(const std::string& name) {
  llvm::cl::Option* option = llvm::cl::getRegisteredOptions().lookup(name);
  OPTGYM_CHECK(option != nullptr);
  return *option;
}

llvm::StringSet<>& Pinned() {
  static auto* const names = new llvm::StringSet<>;
  return *names;
}

bool IsSwitch(const SettingSpec& row) {
  return row.choices[0] == "true" || row.choices[0] == "false";
}

}  // namespace

Error BadSetting(const std::string& message) {
  return {Code::kInvalidArgument, "BAD_SETTING", message};
}

const std::vector<SettingSpec>& SettingTable() {
  using enum Reach;
  static const auto* const table = new std::vector<SettingSpec>{
#define OPTGYM_CHOICE(reach, name, values, description) \
  Row(reach, "trusted", name, values, {}, description),
#define OPTGYM_NUMBER(reach, name, values, least, most, description) \
  Row(reach, "trusted", name, values, {least, most}, description),
#define OPTGYM_EXPERIMENTAL(reach, name, values, description) \
  Row(reach, "experimental", name, values, {}, description),
#include "service/backends/llvm/settings/settings.def"
#undef OPTGYM_CHOICE
#undef OPTGYM_NUMBER
#undef OPTGYM_EXPERIMENTAL
  };
  return *table;
}

const SettingSpec* FindSetting(std::string_view name) {
  const auto found = std::ranges::find(SettingTable(), name, &SettingSpec::name);
  return found == SettingTable().end() ? nullptr : &*found;
}

Result<std::string> CheckSetting(const std::string& name, std::string_view value,
                                 bool experimental) {
  const SettingSpec* row = FindSetting(name);
  if (row == nullptr)
    return BadSetting(UnknownName("setting", name, NamesOf(SettingTable()), "Describe lists them"));
  std::string given = llvm::StringRef(value).trim().lower();
  if (given == kDefaultSetting) return given;
  if (row->trust == "experimental" && !experimental) {
    return BadSetting("setting " + name +
                      " is experimental, because LLVM leaves it off and little code has tested it; "
                      "the option experimental=true allows it");
  }
  if (!row->range.empty()) {
    int64_t number = 0;
    if (llvm::to_integer(given, number, 10) && number >= row->range[0] && number <= row->range[1])
      return std::to_string(number);
    return BadSetting("setting " + name + " is " + Quote(value) + "; give a whole number from " +
                      std::to_string(row->range[0]) + " to " + std::to_string(row->range[1]));
  }
  const std::vector<std::string> allowed =
      IsSwitch(*row) ? std::vector<std::string>{"true", "false"} : row->choices;
  if (IsSwitch(*row) && (given == "0" || given == "1")) given = given == "1" ? "true" : "false";
  if (llvm::is_contained(allowed, given)) return given;
  return BadSetting(UnknownName("value of " + name, value, allowed, "Describe lists them"));
}

Result<Settings> ReadSettings(std::string_view list, bool experimental) {
  Settings settings;
  llvm::SmallVector<llvm::StringRef> items;
  llvm::SplitString(list, items, ",\r\n");
  for (const llvm::StringRef item : items) {
    if (item.trim().empty()) continue;
    const auto [left, right] = item.split('=');
    const std::string name = left.trim().ltrim('-').str();
    // As on LLVM's command line, a name alone turns a switch on.
    OPTGYM_ASSIGN(const std::string value,
                  CheckSetting(name, item.contains('=') ? right : "true", experimental));
    if (settings.emplace(name, value).first->second != value)
      return BadSetting("setting " + name + " is given twice, with different values");
  }
  return Changed({}, settings);
}

Settings Changed(Settings base, const Settings& changes) {
  for (const auto& [name, value] : changes) {
    if (value == kDefaultSetting) {
      base.erase(name);
    } else {
      base[name] = value;
    }
  }
  return base;
}

void PutInForce(const Settings& settings) {
  static Settings& in_force = *new Settings;
  if (settings == in_force) return;
  for (const auto& [name, value] : in_force) {
    if (!Pinned().contains(name)) OptionNamed(name).reset();
  }
  for (const auto& [name, value] : settings) {
    if (Pinned().contains(name)) continue;
    const bool refused = OptionNamed(name).addOccurrence(0, name, value);
    OPTGYM_CHECK(!refused);
  }
  in_force = settings;
}

Status PinUsersFlags(const std::vector<std::string>& flags, bool must_know) {
  for (size_t i = 1; i < flags.size(); ++i) {
    if (flags[i - 1] != "-mllvm") continue;
    const llvm::StringRef name = llvm::StringRef(flags[i]).ltrim('-').split('=').first;
    const bool known = llvm::cl::getRegisteredOptions().contains(name);
    if (!known && !must_know) continue;
    const std::array<const char*, 2> words = {"optgym", flags[i].c_str()};
    if (!known ||
        !llvm::cl::ParseCommandLineOptions(words.size(), words.data(), "", &llvm::nulls()))
      return Error{Code::kInvalidArgument, "BAD_FLAG", "-mllvm " + flags[i]};
    Pinned().insert(name);
  }
  return {};
}

std::string AsFlags(const Settings& settings, std::string_view before) {
  std::vector<std::string> flags;
  for (const auto& [name, value] : settings)
    flags.push_back((llvm::Twine(before) + "-" + name + "=" + value).str());
  return llvm::join(flags, " ");
}

}  // namespace optgym
