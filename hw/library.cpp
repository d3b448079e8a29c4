// The keys of the fitted library constants.
#include "hw/library.hpp"

#include "hw/gpu_keys.hpp"

namespace gpusim {

std::vector<GpuKey> library_keys() { return {}; }

}  // namespace gpusim
