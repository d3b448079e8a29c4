// Says who waits for what, and which blocks cannot be placed and why.
#pragma once

#include "sim/engine/scheduler.hpp"

namespace gpusim::engine {

Deadlock describe_deadlock(const Context& context, const Scheduler& scheduler, const Steps& steps);

}  // namespace gpusim::engine
