#include "service/env/program.h"

#include <cctype>

namespace optgym {

std::string EndingOf(std::string_view file) {
  const std::string_view name = file.substr(file.rfind('/') + 1);
  const size_t dot = name.rfind('.');
  std::string ending(dot == std::string_view::npos || dot == 0 ? "" : name.substr(dot));
  for (char& c : ending) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return ending;
}

std::optional<Language> LanguageOf(std::string_view file) {
  const std::string ending = EndingOf(file);
  if (ending == ".ll" || ending == ".bc") return Language::kIr;
  if (ending == ".c") return file.ends_with('C') ? Language::kCxx : Language::kC;
  if (ending == ".cc" || ending == ".cpp" || ending == ".cxx" || ending == ".c++")
    return Language::kCxx;
  return std::nullopt;
}

std::string TargetOf(const std::vector<std::string>& flags) {
  std::string named;
  std::string implied;
  for (const std::string& flag : flags) {
    if (flag.starts_with("--target=")) named = flag.substr(flag.find('=') + 1);
    if (flag.starts_with("-march=rv32")) implied = "riscv32-unknown-elf";
    if (flag.starts_with("-march=rv64")) implied = "riscv64-linux-gnu";
    if (flag.starts_with("-march=armv8") || flag.starts_with("-march=armv9")) {
      implied = "aarch64-linux-gnu";
    }
    if (flag.starts_with("-mcpu=cortex-m") ||
        (flag.starts_with("-march=armv") && flag.find("-m", 1) != std::string::npos)) {
      implied = "arm-none-eabi";
    }
  }
  return named.empty() ? implied : named;
}

bool IsHostTarget(std::string_view target) {
  return target.empty() || (target.starts_with("x86_64-") &&
                            (target.ends_with("-linux") || target.ends_with("-linux-gnu")));
}

}  // namespace optgym
