#include "client/cli/command_line.h"

#include <openssl/crypto.h>

#include <CLI/CLI.hpp>
#include <cstdlib>
#include <ranges>

#include "absl/log/initialize.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "client/cli/commands.h"
#include "client/cli/flags.h"
#include "client/mcp/server.h"
#include "service/base/names.h"
#include "service/daemon/api/grpc/gym_service.h"
#include "service/sandbox/installation.h"
#include "spdlog/sinks/stdout_color_sinks.h"
#include "spdlog/spdlog.h"

namespace optgym {
namespace {

// CLI11 wants the words last first, and a verb before its flags. It would take the word after
// `--flag=` for that flag's value.
Words ForParser(Words words) {
  const std::array<std::string, 4> verbs = {"list", "install", "import", "remove"};
  if (const auto verb = std::ranges::find_first_of(words, verbs);
      verb != words.end() && words[0] == "datasets") {
    std::rotate(words.begin() + 1, verb, verb + 1);
  }
  Words reversed;
  for (const std::string& word : std::views::reverse(words)) {
    const bool empty = word.starts_with("--") && word.find('=') == word.size() - 1;
    if (empty) reversed.emplace_back();
    reversed.push_back(word.substr(0, word.size() - (empty ? 1 : 0)));
  }
  return reversed;
}

// The words that are no flags, for the innermost command. They are not CLI11's positionals, which
// would read a file named `[a]` as a list.
Result<Words> ArgumentsOf(CLI::App& app) {
  Words commands;
  for (const CLI::App* each : app.get_subcommands({})) commands.push_back(each->get_name());
  for (const std::string& word : app.remaining()) {
    if (word.starts_with('-')) {
      Words known;
      for (const CLI::Option* each : app.get_options()) known.push_back(each->get_name());
      return BadFlag(
          UnknownName("flag", word.substr(0, word.find('=')), known, "--help lists them"));
    }
    if (!commands.empty())
      return BadFlag(UnknownName("command", word, commands, "--help lists them"));
  }
  if (commands.empty()) return app.remaining();
  if (!app.get_subcommands().empty()) return ArgumentsOf(*app.get_subcommands().front());
  return BadFlag("say one of " + absl::StrJoin(commands, ", ") + "; see --help");
}

// Owns the parser, and every command's flags while they are read. For one thread.
class CommandLine {
 public:
  CommandLine() {
    app_.option_defaults()->always_capture_default()->take_last();
    app_.allow_extras()->require_subcommand(0, 1);
    app_.set_version_flag("--version", std::string("optgym ") + kVersion);
    AddServe(Add("serve", "", "Runs the daemon.", [this] { return Serve(); }), serve_, data_dir_,
             added_backends_);
    CLI::App& status = Add("status", "", "Shows a daemon's health and load.",
                           [this] { return StatusCommand(connection_, json_); });
    AddConnection(status, connection_, /*may_be_private=*/false);
    status.add_flag("--json", json_, "Prints the result as JSON.");
    CLI::App& uploads = Add("uploads", "[list | delete NAME...]",
                            "Lists or deletes the programs and models that you have stored.",
                            [this] { return UploadsCommand(connection_, arguments_, json_); });
    AddConnection(uploads, connection_);
    uploads.add_flag("--json", json_, "Prints a line of JSON for each.");
    AddSearch(Add("search", "PROGRAM...",
                  "Finds the choices that make files, benchmarks or datasets smaller or quicker.",
                  [this] { return SearchCommand(search_, arguments_); }),
              search_);
    AddSearch(Add("demo", "[PROGRAM]", "Shrinks a real program, and prints the result beside -Oz.",
                  [this] { return DemoCommand(search_, arguments_); }),
              search_);
    AddOptimize(Add("optimize", "",
                    "Makes a project's linked binary smaller or quicker, through its own build.",
                    [this] { return OptimizeCommand(optimize_); }),
                optimize_);
    AddExplore(Add("explore", "[FILE... | BENCHMARK]",
                   "Shows in a browser what each of the compiler's decisions does.",
                   [this] { return ExploreCommand(explore_, arguments_); }),
               explore_);
    AddConnection(Add("mcp", "", "Serves tools to a coding agent, on standard input and output.",
                      [this] { return mcp::Serve(connection_); }),
                  connection_);
    constexpr const char* kCcTakes =
        "[--gcc GCC] [--pass-plugin FILE] [--policy FILE | --policy-server ADDRESS]... ARGUMENTS";
    Add("cc", kCcTakes, "Stands in for clang or GCC, with a policy's decisions.", nullptr);
    Add("c++", kCcTakes, "The same for clang++.", nullptr);
    AddShow(Add("show", "BENCHMARK|FILE", "Prints a program's graph as Graphviz DOT.",
                [this] { return ShowCommand(show_, arguments_); }),
            show_);
    AddDatasets(
        Add("datasets", "SUBCOMMAND", "Lists, installs, imports and removes sets of programs.",
            [this] { return DatasetsCommand(datasets_, arguments_); }),
        datasets_);
    AddConnection(
        Add("replay", "EPISODE...",
            "Plays saved episodes again, and checks their rewards, last state and program.",
            [this] { return ReplayCommand(connection_, arguments_); }),
        connection_);
  }

  Status Run(const Words& words) {
    const auto flags_end = std::ranges::find(words, "--");
    try {
      app_.parse(ForParser({words.begin(), flags_end}));
    } catch (const CLI::ParseError& error) {
      if (error.get_exit_code() != 0) return BadFlag(std::string(error.what()) + "; see --help");
      app_.exit(error);  // It prints the help or the version.
      return {};
    }
    OPTGYM_ASSIGN(arguments_, ArgumentsOf(app_));
    if (flags_end != words.end()) arguments_.insert(arguments_.end(), flags_end + 1, words.end());
    return commands_.at(app_.get_subcommands().front())();
  }

 private:
  // `takes` describes its arguments, and is empty if it has none.
  CLI::App& Add(const char* name, const std::string& takes, const char* summary,
                const std::function<Status()>& run) {
    CLI::App* command = app_.add_subcommand(name, summary);
    command->usage(absl::StrCat("optgym ", name, " [OPTIONS] ", takes));
    commands_[command] = [this, takes, run]() -> Status {
      if (!takes.empty() || arguments_.empty()) return run();
      return BadFlag("unexpected argument " + Quote(arguments_[0]) + "; see --help");
    };
    return *command;
  }

  Status Serve() {
    serve_.config.data_dir = data_dir_;
    std::ranges::copy(added_backends_, std::back_inserter(serve_.config.backends));
    OPTGYM_TRY(OfferCompilers(serve_.gcc, serve_.config));
    return ServeCommand(serve_);
  }

  CLI::App app_{"Compilers' decisions as reinforcement-learning environments.", "optgym"};
  std::map<const CLI::App*, std::function<Status()>> commands_;
  ServeFlags serve_;
  std::string data_dir_;
  Words added_backends_;
  ConnectionFlags connection_;
  bool json_ = false;
  SearchFlags search_;
  OptimizeFlags optimize_;
  ShowFlags show_;
  ExploreFlags explore_;
  DatasetsFlags datasets_;
  Words arguments_;
};

Status Dispatch(Words words) {
  if (words.empty()) words = {"help"};
  if (words[0] == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  if (words[0].starts_with("--working_dir")) words = AsManagedService(words);
  if (words[0] == "cc" || words[0] == "c++") {
    if (words.size() > 1 && words[1] != "--help")
      return CcCommand({words.begin() + 1, words.end()}, words[0] == "c++");
    words = {words[0], "--help"};
  }
  return CommandLine().Run(words);
}

}  // namespace

int RunCommandLine(Words words) {
  // gRPC's threads outlive main, so OpenSSL must not free their state at exit.
  OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);
  absl::InitializeLog();  // Keeps gRPC's own notes off the terminal.
  spdlog::set_default_logger(spdlog::stderr_color_mt("optgym"));
  const Status status = Dispatch(std::move(words));
  if (status.ok()) return 0;
  if (!status.error().message.empty())
    absl::FPrintF(stderr, "optgym: %s\n", status.error().message);
  return status.error().reason == "BAD_FLAG" ? 2 : 1;
}

}  // namespace optgym
