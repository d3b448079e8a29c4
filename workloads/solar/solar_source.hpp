// SOLAR's einsum graphs as workloads.
#pragma once

#include "workloads/source.hpp"

namespace gpusim {

/// Null, with `file` untouched, if the file is of another kind. Otherwise it may take the content.
SourcePtr open_solar(InputFile& file);

}  // namespace gpusim
