#include "sim/cli/command.hpp"

namespace gpusim {

Command sweep_command() { return {}; }

}  // namespace gpusim
