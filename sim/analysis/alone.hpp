// How an op would run with its stream's SMs to itself, no launch costs, and no waits for other ops.
#pragma once

#include <map>
#include <vector>

#include "sim/engine/result.hpp"

namespace gpusim {

struct Alone {
  Time time{};
  PerCause<double> block_time;
};

/// Simulates each kernel once, however many ops share it.
class AloneRuns {
 public:
  AloneRuns(const Gpu& gpu, const Workload& workload);

  /// `op` must be on a stream.
  Alone of(OpId op);

 private:
  Alone simulate_alone(OpId op);
  KernelPtr without_outside_waits(OpId op, std::vector<std::string>& counters) const;

  Gpu gpu_;
  int all_sms_;
  const Workload& workload_;
  std::vector<SmRange> sms_;
  std::vector<std::vector<OpId>> signallers_;  // by counter
  std::map<std::pair<const Kernel*, int>, Alone> known_;
};

}  // namespace gpusim
