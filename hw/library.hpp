// Fitted constants that describe how the vendor's kernel libraries use a GPU, apart from its hardware.
#pragma once

#include <vector>

namespace gpusim {

struct GpuKey;

struct Library {};

/// The `library.*` keys of a GPU file.
std::vector<GpuKey> library_keys();

}  // namespace gpusim
