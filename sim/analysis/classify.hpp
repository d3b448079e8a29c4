// A kernel's roofline class, from measured or simulated throughputs.
#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace gpusim {

enum class KernelClass {
  compute_bound,
  bandwidth_bound,
  occupancy_limited,
  latency_bound,
  balanced,
  unknown
};
inline constexpr std::array<std::string_view, 6> class_names{
    "compute-bound", "bandwidth-bound", "occupancy-limited", "latency-bound", "balanced", "unknown"};

constexpr std::string_view name_of(KernelClass kind) { return class_names[static_cast<std::size_t>(kind)]; }

/// The borders between classes, in percent of peak.
inline constexpr double low_pct = 40;
inline constexpr double high_pct = 70;
inline constexpr double well_occupied_pct = 60;

/// Percentages of peak.
struct Throughputs {
  std::optional<double> compute_pct;
  std::optional<double> dram_pct;
  std::optional<double> occupancy_pct;
};

struct Classification {
  KernelClass kind = KernelClass::unknown;
  bool borderline = false;  // it fits no row of the table, and this is the nearest
};

/// `hint` is the class that the top stall, or the simulated limit, points to. It decides a borderline case,
/// unless the figures lie far from that class.
Classification classify(const Throughputs& throughputs, std::optional<KernelClass> hint = std::nullopt);

}  // namespace gpusim
