#include "sim/analysis/classify.hpp"

namespace gpusim {

Classification classify(const Throughputs& /*throughputs*/, std::optional<KernelClass> /*hint*/) {
  return {};
}

}  // namespace gpusim
