#include "sim/cli/command.hpp"

namespace gpusim {

Command advise_command() { return {}; }

}  // namespace gpusim
