// The GPU and the work that gpusim and SimGrid are both timed on.
#pragma once

#include <string>
#include <vector>

#include "sim/study/scenario.hpp"

namespace gpusim::bench {

/// Factors on a block of 1e7 FLOPs and 1e5 bytes; block i takes element i mod size.
struct BlockMix {
  std::vector<double> flops{1};
  std::vector<double> bytes{1};
};

BlockMix irregular_mix();

/// An op of such blocks, of which two fit an SM.
std::string grid_text(std::int64_t blocks, const BlockMix& mix);

/// `workload` on 148 SMs of 10 TFLOP/s and 100 GB/s, with 8 TB/s of HBM and free launches.
Scenario plain_scenario(const std::string& workload, const std::vector<std::string>& settings = {},
                        const std::string& mode = "");

}  // namespace gpusim::bench
