#include "workloads/sparse/sparse_source.hpp"

namespace gpusim {

SourcePtr open_sparse(InputFile& /*file*/) { return nullptr; }

}  // namespace gpusim
