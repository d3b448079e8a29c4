#include "sim/cli/command.hpp"

namespace gpusim {

Command calibrate_command() { return {}; }

}  // namespace gpusim
