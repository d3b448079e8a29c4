// The keys of the fitted library constants.
#include "hw/library.hpp"

#include <fmt/core.h>

#include "hw/gpu_keys.hpp"
#include "hw/quantity.hpp"

namespace gpusim {
namespace {

constexpr double least_efficiency = 0.01;

/// Calls `visit(group, name, member)` for each constant.
template <class AnyLibrary, class Visit>
void for_each_constant(AnyLibrary& library, Visit visit) {
  const auto tensor_rate = [&](std::string_view group, auto& rate) {
    visit(group, "tensor_efficiency", rate.tensor_efficiency);
    visit(group, "full_clock_sms", rate.full_clock_sms);
  };
  const auto attention = [&](std::string_view group, auto& constants) {
    visit(group, "startup", constants.startup);
    visit(group, "block_time", constants.block_time);
    visit(group, "kv_step", constants.kv_step);
    visit(group, "reduction", constants.reduction);
    visit(group, "hbm_efficiency", constants.hbm_efficiency);
  };
  visit("gemm", "startup", library.gemm.startup);
  visit("gemm", "tile_time", library.gemm.tile_time);
  visit("gemm", "k_step", library.gemm.k_step);
  visit("gemm", "reduction", library.gemm.reduction);
  visit("gemm", "read_efficiency", library.gemm.read_efficiency);
  visit("gemm", "write_efficiency", library.gemm.write_efficiency);
  visit("gemm", "narrow_efficiency", library.gemm.narrow_efficiency);
  tensor_rate("gemm", library.gemm);
  attention("prefill", library.prefill);
  visit("prefill", "softmax_efficiency", library.prefill.softmax_efficiency);
  tensor_rate("prefill", library.prefill);
  attention("decode", library.decode);
  visit("streaming", "startup", library.streaming.startup);
  visit("streaming", "round_trip", library.streaming.round_trip);
  visit("streaming", "hbm_efficiency", library.streaming.hbm_efficiency);
  visit("collective", "latency", library.collective.latency);
  visit("collective", "link_efficiency", library.collective.link_efficiency);
  visit("collective", "block_bandwidth", library.collective.block_bandwidth);
}

GpuField field_at(Library& library, std::size_t position) {
  GpuField field;
  std::size_t seen = 0;
  for_each_constant(library, [&](std::string_view, std::string_view, auto& member) {
    if (seen++ == position) field = &member;
  });
  return field;
}

}  // namespace

std::vector<GpuKey> library_keys() {
  std::vector<GpuKey> keys;
  const Library defaults;
  for_each_constant(defaults, [&](std::string_view group, std::string_view name, const auto&) {
    keys.push_back({fmt::format("library.{}.{}", group, name),
                    [position = keys.size()](Gpu& gpu) { return field_at(gpu.library, position); }});
  });
  return keys;
}

void check_library(const Gpu& gpu) {
  for_each_constant(gpu.library, [](std::string_view group, std::string_view name, const auto& member) {
    if constexpr (std::is_same_v<decltype(member), const double&>) {
      if (name.ends_with("efficiency") && (member < least_efficiency || member > 1)) {
        throw ValueError(fmt::format("library.{}.{} is {}; it must be from {} to 1", group, name, member,
                                     least_efficiency));
      }
    }
  });
  if (gpu.library.collective.block_bandwidth.value <= 0) {
    throw ValueError("library.collective.block_bandwidth must be above 0");
  }
}

}  // namespace gpusim
