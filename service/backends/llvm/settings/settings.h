#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_SETTINGS_SETTINGS_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_SETTINGS_SETTINGS_H_

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "service/base/error.h"
#include "service/env/spaces.h"

namespace optgym {

// Values by LLVM's own names, as in {"disable-lsr", "true"}.
using Settings = std::map<std::string, std::string>;

inline constexpr const char* kSettingsOption = "settings";

// The rows of settings.def.
const std::vector<SettingSpec>& SettingTable();
// Null if there is no such row.
const SettingSpec* FindSetting(std::string_view name);

Error BadSetting(const std::string& message);

// Checks a user's value, and gives it as LLVM spells it, or kDefaultSetting.
Result<std::string> CheckSetting(const std::string& name, std::string_view value,
                                 bool experimental);

// Reads the option `settings`. The result has no kDefaultSetting.
Result<Settings> ReadSettings(std::string_view list, bool experimental);

// `base` with `changes`, of which kDefaultSetting removes one.
Settings Changed(Settings base, const Settings& changes);

// Makes these the only settings that differ from LLVM's defaults. They are the whole process's, so
// whatever runs passes calls this first.
void PutInForce(const Settings& settings);

// As in "-mllvm -disable-lsr=true", with `before` in front of each and spaces between.
std::string AsFlags(const Settings& settings, std::string_view before = "-mllvm ");

// Gives LLVM what follows each -mllvm in `flags`, for the rest of this process's life. No setting
// overrides those. It is only for a user's own build, since such flags can do anything. One that
// this program lacks is left out, unless `must_know` makes it an error.
Status PinUsersFlags(const std::vector<std::string>& flags, bool must_know);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_SETTINGS_SETTINGS_H_
