#include "sim/cli/command.hpp"

namespace gpusim {

Command validate_command() { return {}; }

}  // namespace gpusim
