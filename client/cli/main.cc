// The `optgym` command.

#include "client/cli/command_line.h"

int main(int argc, char** argv) { return optgym::RunCommandLine({argv + 1, argv + argc}); }
