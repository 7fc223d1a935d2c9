#include "client/cli/flags.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "client/cc/extensions.h"
#include "service/sandbox/installation.h"

namespace optgym {
namespace {

// A flag whose value is a list with commas.
CLI::Option* AddList(CLI::App& app, const std::string& name, Words& list, const std::string& help) {
  const auto read = [&list](const std::string& text) {
    list = absl::StrSplit(text, ',', absl::SkipEmpty());
  };
  return app.add_option_function<std::string>(name, read, help)->type_name("A,B");
}

void AddDataDir(CLI::App& app, std::string& folder) {
  folder = DefaultDataDir();
  app.add_option("--data-dir", folder,
                 "Where uploads, installed datasets and compiled programs are kept.");
}

void AddBackend(CLI::App& app, Words& paths, const std::string& help) {
  // A name with no slash would be taken for one of optgym's own.
  const auto add = [&paths](const std::string& path) { paths.push_back(fs::path(".") / path); };
  app.add_option_function<std::string>("--backend", add, help)
      ->type_name("PATH")
      ->trigger_on_parse();
}

void AddGcc(CLI::App& app, Words& compilers) {
  app.add_option_function<std::string>(
         "--gcc", [&compilers](const std::string& word) { compilers.push_back(word); },
         "A GCC for gcc-flags: a path, a name on PATH, or a version of conda-forge's such as "
         "11.2.0. It may be repeated, and the first is the default.")
      ->type_name("GCC")
      ->trigger_on_parse();
}

void AddExtensions(CLI::App& app) {
  app.add_option_function<std::string>(
         "--pass-plugin", Extensions::AddPlugin,
         "An LLVM pass plugin for llvm-passes. It may be repeated. (Env:OPTGYM_PASS_PLUGINS)")
      ->type_name("FILE")
      ->trigger_on_parse();
  app.add_option_function<std::string>(
         "--plugin-passes", Extensions::SetPasses,
         "The plugins' passes that become actions, if they are not named as the plugins are. "
         "(Env:OPTGYM_PLUGIN_PASSES)")
      ->type_name("A,B");
  app.add_option_function<std::string>(
         "--ir2vec-vocabulary", Extensions::SetVocabulary,
         "LLVM's JSON, in place of the shipped vocabulary. (Env:OPTGYM_IR2VEC_VOCABULARY)")
      ->type_name("FILE");
}

void AddPrivateDaemon(CLI::App& app, ConnectionFlags& flags) {
  AddDataDir(app, flags.data_dir);
  AddBackend(app, flags.backends,
             "Adds a backend of your own to the private daemon. It may be repeated.");
  AddGcc(app, flags.gcc);
  AddExtensions(app);
}

void AddInputs(CLI::App& app, ProgramFlags& flags, const std::string& split) {
  app.add_option("--split", flags.split, "train, validation or test: " + split);
  app.add_option("--cflags", flags.cflags, "More compiler flags for every file, as in a shell.");
  // An empty value still says that the program can be run.
  app.add_option_function<std::string>(
      "--args", [&flags](const std::string& text) { flags.args = text; },
      "The program's arguments, as in a shell.");
  app.add_option("--stdin-file", flags.stdin_file, "A file for the program's standard input.");
}

void AddHttp(CLI::App& app, Daemon::Config& config) {
  app.add_option(
      "--http-listen", config.http_listen,
      "Serves the explorer, and the RPCs as JSON, at HOST:PORT. Access is as for --listen.");
  AddList(app, "--http-hosts", config.http_hosts,
          "The names by which that is reached, besides its address and those in --tls-cert.");
}

void AddImport(CLI::App& app, DatasetsFlags& flags) {
  AddInputs(app, flags.inputs, "the split to put the programs in.");
  AddList(app, "--exclude", flags.exclude,
          "Patterns of files to leave out, such as tests,*_win.c.");
  app.add_option("--project", flags.project,
                 "The upstream project. By default the dataset's name.");
  CLI::Option* link =
      app.add_option("--link", flags.link, "Links the files into one program of this name.");
  app.add_flag("--modules", flags.modules,
               "On by default. With --modules=false, makes no benchmark of each file.");
  AddList(app, "--link-files", flags.link_files, "Patterns of the files to link. By default all.");
  AddList(app, "--libraries", flags.libraries, "The linked program's libraries, such as m,z.");
  AddList(app, "--input-files", flags.input_files,
          "Files and folders that the linked program reads.");
  for (const char* name :
       {"--modules", "--link-files", "--libraries", "--input-files", "--args", "--stdin-file"}) {
    app.get_option(name)->needs(link);
  }
}

}  // namespace

void AddConnection(CLI::App& app, ConnectionFlags& flags, bool may_be_private) {
  app.add_option(
         "--address", flags.address,
         may_be_private
             ? "A running daemon's HOST:PORT or unix:PATH. Without it, a private one is started."
             : "The daemon's HOST:PORT or unix:PATH. By default 127.0.0.1:50051.")
      ->envname("OPTGYM_ADDRESS");
  if (may_be_private) {
    AddPrivateDaemon(app, flags);
    app.get_option("--address")
        ->excludes("--pass-plugin", "--plugin-passes", "--ir2vec-vocabulary");
  }
  app.add_option("--token-file", flags.token_file,
                 "A file that holds the token, in place of $OPTGYM_TOKEN.");
  app.add_option("--tls-ca", flags.tls_ca,
                 "Connects with TLS, and trusts the certificates in this PEM file.")
      ->envname("OPTGYM_TLS_CA");
  app.add_option("--client-cert", flags.client_cert, "For mutual TLS: a PEM certificate.")
      ->envname("OPTGYM_CLIENT_CERT");
  app.add_option("--client-key", flags.client_key, "Its PEM key.")->envname("OPTGYM_CLIENT_KEY");
}

void AddExplore(CLI::App& app, ExploreFlags& flags) {
  app.add_option("--http-listen", flags.http_listen,
                 "HOST:PORT on loopback. By default port 50080, or a free one if that is taken.");
  app.add_option("--cflags", flags.cflags, "Compiler flags for the files, as in a shell.");
  app.add_flag("--open,!--no-open", flags.open,
               "On by default: opens the page in $BROWSER, or with xdg-open.");
  AddPrivateDaemon(app, flags.connection);
}

void AddServe(CLI::App& app, ServeFlags& flags, std::string& data_dir, Words& added_backends) {
  Daemon::Config& config = flags.config;
  config.access.listen = "127.0.0.1:50051";
  app.add_option("--listen", config.access.listen,
                 "HOST:PORT or unix:PATH. Port 0 picks a free one.");
  AddDataDir(app, data_dir);
  AddList(app, "--backends", config.backends,
          "The programs that serve environments: llvm, gcc, loops, example, or paths.")
      ->default_str("llvm,gcc,loops");
  AddGcc(app, flags.gcc);
  AddExtensions(app);
  app.add_option(
         "--compilergym", config.compilergym,
         "Whose clients CompilerGym's protocol serves: llvm-v0's, gcc-v0's or loop_tool-v0's.")
      ->check(CLI::IsMember({"llvm", "gcc", "loop_tool"}));
  AddBackend(app, added_backends, "Adds a backend of your own to those. It may be repeated.");
  app.add_flag("--allow-unauthenticated", config.access.allow_unauthenticated,
               "Allows --listen beyond loopback, open to anyone.");
  app.add_option("--tls-cert", config.access.tls_cert,
                 "Serves TLS, with this PEM certificate chain.");
  app.add_option("--tls-key", config.access.tls_key, "Its PEM key.");
  app.add_option("--tls-client-ca", config.access.tls_client_ca,
                 "Takes only clients with a certificate from one in this PEM file.");
  app.add_option(
      "--tokens", config.access.tokens,
      "Takes only calls with a token from this file of `NAME TOKEN` lines. SIGHUP reads it again.");
  app.add_option("--metrics-listen", config.metrics_listen,
                 "Serves Prometheus metrics at http://HOST:PORT/metrics, to anyone.");
  AddHttp(app, config);
  AddList(app, "--readable-dirs", config.readable_dirs,
          "Folders that the file: URIs and commands of CompilerGym's protocol may read.");
  app.add_option("--working-dir", flags.working_dir,
                 "Writes port.txt and pid.txt there, for CompilerGym's client.");
  app.add_flag("--sandbox", config.sandbox,
               "On by default. With --sandbox=false, workers, compilers and users' programs run "
               "unconfined.");
  app.add_flag("--experimental", config.experimental,
               "Lets CompilerGym's clients run experimental passes, which can make wrong programs. "
               "Other clients have the option `experimental`.");
  app.add_flag(
      "--exit-with-stdin", flags.exit_with_stdin,
      "Stops when standard input closes, and so ends with the parent that holds that pipe.");
  app.add_option("--log-level", flags.log_level, "debug, info, warning, error or off.");
  app.add_option("--log-format", flags.log_format, "text, or json for one object on each line.");
#define OPTGYM_LIMIT(name, standard, least, description)                                         \
  app.add_option(absl::StrReplaceAll("--" #name, {{"_", "-"}}), config.limits.name, description) \
      ->group("Limits");
#include "service/daemon/ops/limits/limits.def"
#undef OPTGYM_LIMIT
  app.parse_complete_callback([&app, &limits = config.limits] {
    const Limits fitted{.memory_mb = limits.memory_mb};
#define OPTGYM_LIMIT(name, standard, least, description) \
  if (app.count(absl::StrReplaceAll("--" #name, {{"_", "-"}})) == 0) limits.name = fitted.name;
#include "service/daemon/ops/limits/limits.def"
#undef OPTGYM_LIMIT
  });
}

void AddSearch(CLI::App& app, SearchFlags& flags) {
  app.add_option("--reward", flags.reward,
                 "What to improve: CodeSize, ObjectSize, Runtime or any other. By default the "
                 "environment's first.");
  app.add_option("--seconds", flags.seconds,
                 "How long to search each program, on average, once it is compiled.");
  app.add_option(
      "--candidates", flags.candidates,
      "Stops after this many candidates for each program. --seconds then has no default.");
  app.parse_complete_callback([&app, &flags] {
    if (flags.candidates > 0 && app.count("--seconds") == 0) flags.seconds = 1e7;
  });
  app.add_option("--env", flags.env,
                 "The environment. By default the daemon's first, llvm-passes.");
  app.add_option("--options", flags.options,
                 "Its options, as in 'level=O2 target=aarch64-linux-gnu'.");
  app.add_option("--strategy", flags.strategy,
                 "joint, evolve, sweep, learned, random, greedy or epsilon-greedy. By default "
                 "sweep for GCC, joint for "
                 "other sizes in bytes, and otherwise evolve.");
  app.add_flag("--stock", flags.stock,
               "Keeps to what plain clang flags can say, and prints those.");
  app.add_option("--seed", flags.seed, "For the strategy's random choices.");
  app.add_option("--sequences", flags.sequences,
                 "A set of learned sequences, in place of the shipped one.");
  app.add_option(
      "--save", flags.save,
      "Keeps the results in this file, as a policy for `optgym cc`, and goes on from it.");
  app.add_option("--report", flags.report, "Writes an HTML report to this file.");
  app.add_flag("--json", flags.json, "Prints the result as JSON.");
  AddInputs(app, flags.inputs, "the part of a dataset to search.");
  AddConnection(app, flags.connection);
}

void AddOptimize(CLI::App& app, OptimizeFlags& flags) {
  optimize::Request& request = flags.request;
  app.add_option("--build", request.build,
                 "The shell command that builds the project. It must use $CC and $CXX.")
      ->required();
  app.add_option("--binary", request.binary,
                 "The program, firmware or shared library that it links.")
      ->required();
  app.add_option("--test", request.test, "A shell command that must succeed after the build.");
  app.add_option("--bench", request.bench,
                 "A shell command that runs the binary. The goal is then to make that quick, and "
                 "not the binary small.");
  app.add_option("--seconds", request.seconds,
                 "How long to search. The real builds and the tests take extra time.");
  app.add_option("--save", request.save,
                 "Keeps the result in this file, as a policy for `optgym cc`, and goes on from it.")
      ->required();
  app.add_option("--seed", request.seed, "For the search's random choices.");
  app.add_flag("--json", flags.json, "Prints the result as JSON.");
  AddConnection(app, flags.connection);
  app.remove_option(app.get_option("--address"));
  app.add_option("--address", flags.addresses,
                 "A running daemon's HOST:PORT or unix:PATH. Give several, with commas or one flag "
                 "each, to share the work. Without it, a private one is started.")
      ->envname("OPTGYM_ADDRESS")
      ->delimiter(',')
      ->take_all();
}

void AddShow(CLI::App& app, ShowFlags& flags) {
  app.add_option("--graph", flags.graph, "Programl, ControlFlowGraph or CallGraph.");
  app.add_option("--passes", flags.passes, "A pipeline to run first, as for `opt -passes=`.");
  app.add_option("--function", flags.function, "Draws only this function.");
  app.add_option("--session", flags.session,
                 "Draws this session of the daemon at --address, not a program.");
  AddConnection(app, flags.connection);
}

void AddDatasets(CLI::App& app, DatasetsFlags& flags) {
  using enum DatasetsFlags::Verb;
  AddDataDir(app, flags.data_dir);
  const auto add = [&](const char* name, const char* takes, const char* summary,
                       DatasetsFlags::Verb verb) {
    CLI::App* sub = app.add_subcommand(name, summary);
    sub->usage(absl::StrCat("optgym datasets ", name, " [OPTIONS] ", takes));
    sub->preparse_callback([&flags, verb](size_t) { flags.verb = verb; });
    AddDataDir(*sub, flags.data_dir);
    sub->add_flag("--sandbox", flags.sandbox,
                  "On by default. With --sandbox=false, compilers run unconfined.");
    return sub;
  };
  CLI::App* list =
      add("list", "[DATASET...]", "Lists the datasets, or the programs of some.", kList);
  list->add_option("--split", flags.inputs.split, "train, validation or test: the part to list.");
  list->add_option("--limit", flags.limit,
                   "The most names to print. 0 is all, or 1,000 of a generator.");
  CLI::App* install = add("install", "DATASET...", "Installs published datasets.", kInstall);
  install->add_option(
      "--from", flags.from,
      "A copy of the archive, or a folder with the dataset's files. A path or URL.");
  AddList(*install, "--sha256", flags.sha256, "Checksums to accept besides the pinned ones.");
  CLI::App* own =
      add("import", "DATASET PATH...",
          "Makes a dataset of files, folders, archives or compile_commands.json.", kImport);
  AddImport(*own, flags);
  for (CLI::App* each : {install, own}) {
    each->add_flag("--replace", flags.replace, "Replaces a dataset of the same name.");
    each->add_option("--max-unpacked-mb", flags.max_unpacked_mb,
                     "The most that an archive may hold.");
  }
  add("remove", "DATASET...", "Removes installed datasets.", kRemove);
  app.require_subcommand(0, 1);
}

}  // namespace optgym
