// The `optgym` command.

#include <openssl/crypto.h>

#include <algorithm>
#include <iostream>

#include "absl/flags/commandlineflag.h"
#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/flags/reflection.h"
#include "absl/log/initialize.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "client/cli/subcommand.h"
#include "service/env/names.h"
#include "service/rpc/gym_service.h"
#include "service/runner/installation.h"
#include "spdlog/sinks/stdout_color_sinks.h"
#include "spdlog/spdlog.h"

ABSL_FLAG(bool, json, false, "Prints the result as JSON.");

namespace optgym {
namespace {

using Flags = std::map<std::string, const absl::CommandLineFlag*>;  // By name, spelt with dashes.

Flags FlagsOf(const Subcommand& command) {
  Flags flags;
  for (const auto& [name, flag] : absl::GetAllFlags()) {
    if ((!command.file.empty() && flag->Filename().ends_with(command.file)) ||
        std::ranges::count(command.shared_flags, name) > 0) {
      flags["--" + absl::StrReplaceAll(name, {{"_", "-"}})] = flag;
    }
  }
  return flags;
}

void PrintHelp(const Subcommand& command) {
  absl::PrintF("usage: optgym %s [FLAGS] %s\n\n%s\n\n", command.name, command.arguments,
               command.summary);
  for (const auto& [name, flag] : FlagsOf(command)) {
    absl::PrintF("  %s=%s\n      %s\n", name, flag->DefaultValue(), flag->Help());
  }
}

// Abseil knows flags only with underscores, and would take those of every subcommand.
Status Run(const Subcommand& command, std::vector<std::string> words) {
  if (command.file.empty() && words.size() > 1 && words[1] != "--help") {
    return command.run({words.begin() + 1, words.end()});
  }
  if (command.file.empty()) words = {command.name, "--help"};
  const Flags flags = FlagsOf(command);
  for (auto word = words.begin(); word != words.end() && *word != "--"; ++word) {
    if (*word == "--help" || *word == "-h") {
      PrintHelp(command);
      return {};
    }
    if (!word->starts_with("--")) continue;
    const std::string name = word->substr(0, word->find('='));
    const auto found = flags.find(absl::StrReplaceAll(name, {{"_", "-"}}));
    if (found == flags.end()) {
      std::vector<std::string> known;
      for (const auto& [each, flag] : flags) known.push_back(each);
      return BadFlag(UnknownName("flag", name, known, "--help lists them"));
    }
    const bool value_follows = name == *word && !found->second->IsOfType<bool>();
    word->replace(2, name.size() - 2, found->second->Name());
    if (value_follows && word + 1 != words.end()) ++word;
  }
  std::vector<char*> argv;
  argv.reserve(words.size());
  for (std::string& word : words) argv.push_back(word.data());
  const std::vector<char*> rest =
      absl::ParseCommandLine(static_cast<int>(argv.size()), argv.data());
  if (command.arguments.empty() && rest.size() > 1) {
    return BadFlag("unexpected argument " + Quote(rest[1]) + "; see --help");
  }
  return command.run({rest.begin() + 1, rest.end()});
}

Status Main(const std::vector<std::string>& words) {
  const std::vector<Subcommand> commands = {ServeCommand(), StatusCommand(),   SearchCommand(),
                                            DemoCommand(),  CcCommand(),       CxxCommand(),
                                            ShowCommand(),  DatasetsCommand(), ReplayCommand()};
  const std::string first = words.empty() ? "help" : words[0];
  if (first == "--version") {
    absl::PrintF("optgym %s\n", kVersion);
    return {};
  }
  if (first.starts_with("--working_dir")) return Run(ServeCommand(), AsManagedService(words));
  if (first == "help" || first == "--help" || first == "-h") {
    absl::PrintF("usage: optgym COMMAND [--help]\n\n");
    for (const Subcommand& each : commands) absl::PrintF("  %-10s %s\n", each.name, each.summary);
    return {};
  }
  const auto command = std::ranges::find(commands, first, &Subcommand::name);
  if (command != commands.end()) return Run(*command, words);
  return BadFlag(UnknownName("command", first, NamesOf(commands), "`optgym help` lists them"));
}

}  // namespace
}  // namespace optgym

int main(int argc, char** argv) {
  // gRPC's threads outlive main, so OpenSSL must not free their state at exit.
  OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);
  absl::InitializeLog();  // Keeps gRPC's own notes off the terminal.
  spdlog::set_default_logger(spdlog::stderr_color_mt("optgym"));
  const optgym::Status status = optgym::Main({argv + 1, argv + argc});
  if (status.ok()) return 0;
  if (!status.error().message.empty()) std::cerr << "optgym: " << status.error().message << '\n';
  return status.error().reason == "BAD_FLAG" ? 2 : 1;
}
