#ifndef OPTGYM_CLIENT_CLI_COMMAND_LINE_H_
#define OPTGYM_CLIENT_CLI_COMMAND_LINE_H_

#include <string>
#include <vector>

namespace optgym {

// Reads the words that follow `optgym`, runs the command that they name, and gives its exit status.
int RunCommandLine(std::vector<std::string> words);

}  // namespace optgym

#endif  // OPTGYM_CLIENT_CLI_COMMAND_LINE_H_
