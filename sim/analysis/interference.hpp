// Which resource made an op slower than it is alone, and which other ops took it.
#pragma once

#include <functional>
#include <vector>

#include "sim/analysis/alone.hpp"
#include "sim/analysis/analysis.hpp"

namespace gpusim {

/// Calls `visit(a, b, overlap)` once for each two ops that were on the GPU at the same time.
void for_each_overlap(const Run& run, const std::function<void(OpId, OpId, Time)>& visit);

/// The cause under which the op lost most time. `duration` leaves out its PDL wait.
Cause slowed_by(const OpResult& result, Time duration, const Alone& alone);

/// Fills in the ops of each `interference` that has a cause: those that drew most on that resource meanwhile.
void name_culprits(const Run& run, std::vector<OpAnalysis>& ops);

}  // namespace gpusim
