#include "sim/study/replay.hpp"

namespace gpusim {

std::optional<FactSheet> replay_error(const SourcePtr& /*source*/, const std::vector<Setting>& /*settings*/) {
  return std::nullopt;
}

}  // namespace gpusim
