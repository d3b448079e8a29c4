#include "workloads/solar/solar_source.hpp"

namespace gpusim {

SourcePtr open_solar(InputFile& /*file*/) { return nullptr; }

}  // namespace gpusim
