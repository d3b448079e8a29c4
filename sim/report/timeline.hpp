// Listens to a run, and keeps what pictures of it need, in bounded memory.
#pragma once

#include "sim/engine/simulate.hpp"

namespace gpusim {

class Timeline : public Listener {
 public:
  Timeline(const Gpu& /*gpu*/, const Workload& /*workload*/) {}
};

}  // namespace gpusim
