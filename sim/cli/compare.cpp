#include "sim/cli/command.hpp"

namespace gpusim {

Command compare_command() { return {}; }

}  // namespace gpusim
