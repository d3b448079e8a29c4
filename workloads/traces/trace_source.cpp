#include "workloads/traces/trace_source.hpp"

namespace gpusim {

SourcePtr open_trace(InputFile& /*file*/, const Progress& /*progress*/) { return nullptr; }

}  // namespace gpusim
