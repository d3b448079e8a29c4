#include "workloads/ncu/ncu_source.hpp"

namespace gpusim {

SourcePtr open_ncu(InputFile& /*file*/) { return nullptr; }

}  // namespace gpusim
