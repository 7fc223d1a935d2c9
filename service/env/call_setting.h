#ifndef OPTGYM_SERVICE_ENV_CALL_SETTING_H_
#define OPTGYM_SERVICE_ENV_CALL_SETTING_H_

#include <optional>
#include <string>
#include <string_view>

namespace optgym {

// A key of Action::settings that says whether calls are inlined: `inline:CALLEE` for all the calls
// of a function, or `inline:CALLEE in CALLER`. Backends, search and policies share this spelling.
struct CallSetting {
  static constexpr std::string_view kStart = "inline:";
  static constexpr std::string_view kBetween = " in ";

  // Nothing if `name` is another kind of setting.
  static std::optional<CallSetting> Read(std::string_view name) {
    if (!name.starts_with(kStart)) return std::nullopt;
    name.remove_prefix(kStart.size());
    const size_t at = name.find(kBetween);
    return CallSetting{std::string(name.substr(0, at)),
                       std::string(at == name.npos ? "" : name.substr(at + kBetween.size()))};
  }

  std::string Name() const {
    return std::string(kStart) + callee + (caller.empty() ? "" : std::string(kBetween) + caller);
  }

  std::string callee;
  std::string caller;  // Empty for all.
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_ENV_CALL_SETTING_H_
