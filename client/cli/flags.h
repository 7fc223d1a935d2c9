#ifndef OPTGYM_CLIENT_CLI_FLAGS_H_
#define OPTGYM_CLIENT_CLI_FLAGS_H_

#include <CLI/CLI.hpp>

#include "client/cli/commands.h"

namespace optgym {

// Each gives a command its flags, which the parser writes into the other arguments.
void AddConnection(CLI::App& app, ConnectionFlags& flags, bool may_be_private = true);
void AddExplore(CLI::App& app, ExploreFlags& flags);
void AddServe(CLI::App& app, ServeFlags& flags, std::string& data_dir, Words& added_backends);
void AddSearch(CLI::App& app, SearchFlags& flags);
void AddOptimize(CLI::App& app, OptimizeFlags& flags);
void AddShow(CLI::App& app, ShowFlags& flags);
void AddDatasets(CLI::App& app, DatasetsFlags& flags);

}  // namespace optgym

#endif  // OPTGYM_CLIENT_CLI_FLAGS_H_
