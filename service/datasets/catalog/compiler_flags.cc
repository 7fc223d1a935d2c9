#include "service/datasets/catalog/compiler_flags.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "service/base/names.h"

namespace optgym {
namespace {

using Names = std::initializer_list<std::string_view>;

// Their value may follow as an argument of its own.
constexpr Names kTakePath = {"-I", "-isystem", "-iquote", "-idirafter", "-include"};
constexpr Names kTakeText = {"-D", "-U", "-l"};
constexpr Names kPlain = {"-pthread", "-ansi", "-nostdlibinc"};
constexpr Names kDropped = {"-c", "-w", "-pipe", "-pedantic", "-pedantic-errors"};
// Each as -fNAME, -fno-NAME or -fNAME=WORD.
constexpr Names kFeatures = {"asynchronous-unwind-tables",
                             "builtin",
                             "cf-protection",
                             "char8_t",
                             "common",
                             "data-sections",
                             "delete-null-pointer-checks",
                             "exceptions",
                             "fast-math",
                             "finite-math-only",
                             "fp-contract",
                             "freestanding",
                             "function-sections",
                             "gnu89-inline",
                             "inline",
                             "inline-functions",
                             "instrument-functions",
                             "jump-tables",
                             "math-errno",
                             "merge-all-constants",
                             "ms-extensions",
                             "omit-frame-pointer",
                             "optimize-sibling-calls",
                             "permissive",
                             "pic",
                             "PIC",
                             "pie",
                             "PIE",
                             "plt",
                             "rtti",
                             "semantic-interposition",
                             "short-enums",
                             "short-wchar",
                             "signed-char",
                             "sized-deallocation",
                             "stack-clash-protection",
                             "stack-protector",
                             "stack-protector-all",
                             "stack-protector-strong",
                             "strict-aliasing",
                             "strict-flex-arrays",
                             "strict-overflow",
                             "threadsafe-statics",
                             "trapping-math",
                             "trapv",
                             "trivial-auto-var-init",
                             "unsigned-char",
                             "unwind-tables",
                             "use-cxa-atexit",
                             "visibility",
                             "visibility-inlines-hidden",
                             "wrapv",
                             "zero-call-used-regs"};

bool Has(Names names, std::string_view name) { return std::ranges::count(names, name) > 0; }

bool IsWord(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("_-+=.", c);
  });
}

bool IsDropped(std::string_view flag) {
  if (Has(kDropped, flag)) return true;
  // -Wno-... can turn an error off, and so is kept.
  return IsWord(flag) && (flag.starts_with("-O") || flag.starts_with("-g") ||
                          (flag.starts_with("-W") && !flag.starts_with("-Wno-")));
}

bool IsAllowed(std::string_view flag) {
  if (!IsWord(flag)) return false;
  if (Has(kPlain, flag) || flag.starts_with("-std=") || flag.starts_with("-Wno-") ||
      flag.starts_with("--target="))
    return true;
  if (absl::ConsumePrefix(&flag, "-m")) {
    // `native` would give each machine another program.
    const bool names_cpu = Has({"arch", "cpu", "tune", "abi", "cmodel", "branch-protection",
                                "float-abi", "fpu", "small-data-limit"},
                               flag.substr(0, flag.find('=')));
    return names_cpu
               ? !flag.ends_with("native")
               : !absl::StrContains(flag, '=') && !Has({"llvm", "mlir", "16", "32", "x32"}, flag) &&
                     !flag.starts_with("odule") && flag != "thread-model";
  }
  if (!absl::ConsumePrefix(&flag, "-f")) return false;
  absl::ConsumePrefix(&flag, "no-");
  return Has(kFeatures, flag.substr(0, flag.find('='))) || flag.starts_with("builtin-");
}

std::string_view PrefixOf(std::string_view flag, Names prefixes) {
  const auto* found =
      std::ranges::find_if(prefixes, [&](auto each) { return flag.starts_with(each); });
  return found == prefixes.end() ? "" : *found;
}

Error Refuse(const std::string& flag, const std::string& why) {
  return BadFlag("compiler flag " + Quote(flag) + " " + why);
}

}  // namespace

bool StaysInside(std::string_view path) {
  const std::filesystem::path normal = std::filesystem::path(path).lexically_normal();
  return !path.empty() && !absl::StrContains(path, '\0') && normal.is_relative() &&
         *normal.begin() != "..";
}

Result<CompilerFlags> ReadCompilerFlags(const std::vector<std::string>& flags) {
  CompilerFlags read;
  for (auto next = flags.begin(); next != flags.end();) {
    const std::string& flag = *next++;
    const std::string_view path_prefix = PrefixOf(flag, kTakePath);
    const std::string prefix(path_prefix.empty() ? PrefixOf(flag, kTakeText) : path_prefix);
    if (prefix.empty()) {
      if (IsDropped(flag)) continue;
      if (!IsAllowed(flag))
        return Refuse(flag, "is not allowed; docs/programs.md lists those that are");
      read.compile.push_back(flag);
      continue;
    }
    const std::string value(absl::StripLeadingAsciiWhitespace(
        flag == prefix && next != flags.end() ? *next++ : flag.substr(prefix.size())));
    if (value.empty() || absl::StrContains(value, '\0')) return Refuse(flag, "needs a value");
    if (prefix == "-D" && absl::StrContains(value.substr(0, value.find('=')), " -")) {
      return Refuse(flag, "holds several flags; give each as an item of its own");
    }
    // After these prefixes, a dash would spell another flag, and = stands for the sysroot.
    if (!path_prefix.empty() && (!StaysInside(value) || value[0] == '-' || value[0] == '=')) {
      return Refuse(prefix + value, "must name a relative path among the program's own files");
    }
    if (prefix != "-l") {
      read.compile.push_back(prefix + value);
    } else if (IsWord(value)) {
      read.libraries.push_back(value);
    } else {
      return Refuse(prefix + value, "must name a library, as in -lm");
    }
  }
  return read;
}

}  // namespace optgym
