// How well a trace, simulated as it was recorded, matches its recording.
#pragma once

#include <optional>

#include "workloads/source.hpp"

namespace gpusim {

/// None if `source` is no trace. `settings` are those of `--set`; only the ones that select a part of the
/// trace count. Reports print this sheet before any what-if.
std::optional<FactSheet> replay_error(const SourcePtr& source, const std::vector<Setting>& settings);

}  // namespace gpusim
