// The subcommands, each defined in a file of its own.
#pragma once

#include <string>
#include <vector>

#include "sim/cli/options.hpp"

namespace gpusim {

enum class ExitStatus { done = 0, internal_error = 1, bad_input = 2, deadlock = 3, interrupted = 130 };

struct Command {
  std::string name;
  std::string usage;    // what follows "gpusim NAME"
  std::string summary;  // one line
  std::vector<OptionSpec> options;
  std::vector<std::string> examples;
  ExitStatus (*run)(const Options&) = nullptr;
  bool takes_operands = false;
};

Command run_command();
Command compare_command();
Command sweep_command();
Command import_command();
Command advise_command();
Command validate_command();
Command calibrate_command();
Command list_command();
Command show_command();

}  // namespace gpusim
