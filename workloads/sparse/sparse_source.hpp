// Sparse matrices and trees of fronts as workloads.
#pragma once

#include "workloads/source.hpp"

namespace gpusim {

/// Null, with `file` untouched, if the file is of another kind. Otherwise it may take the content.
SourcePtr open_sparse(InputFile& file);

}  // namespace gpusim
