// Gives colours to ops and causes.
#include "sim/report/pictures/style.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

namespace gpusim {
namespace {

struct CauseStyle {
  std::string_view colour;
  std::string_view meaning;
};

// The host and launches are grey or violet, waits are warm, and work is blue or green.
constexpr PerCause<CauseStyle> cause_styles{{{
    {"#c3b5e6", "the host's launch call"},
    {"#d9c8f0", "the host's own work"},
    {"#e6e2ee", "the host has not asked for it yet"},
    {"#b4abd0", "returning from a sync"},
    {"#c9ced6", "from the call to the GPU"},
    {"#a7afbb", "the gap between dependent ops"},
    {"#dcc3a5", "behind another op on a hardware queue"},
    {"#f4a29b", "waiting for room on an SM"},
    {"#e3b3c9", "waiting for a copy engine"},
    {"#d8d3c5", "a kernel's final memory flush"},
    {"#f8c182", "blocks at their PDL wait"},
    {"#f3aed6", "waiting for a counter"},
    {"#a3c6f3", "limited by an arithmetic pipe"},
    {"#9bd9b9", "limited by HBM bandwidth"},
    {"#c4e19b", "limited by L2 bandwidth"},
    {"#9adde3", "limited by what one SM can draw"},
    {"#b5cfc6", "limited by the link to the host"},
    {"#f1e098", "a block's least time"},
}}};
static_assert(!cause_styles.values.back().colour.empty(), "every cause needs a style");

}  // namespace

std::string_view colour_of(Cause cause) { return cause_styles[cause].colour; }

std::string_view meaning_of(Cause cause) { return cause_styles[cause].meaning; }

OpColours op_colours(const Workload& workload) {
  OpColours colours{{}, std::vector<std::size_t>(workload.ops.size())};
  std::unordered_map<std::string_view, std::size_t> known;
  for (OpId id = 0; id < workload.ops.size(); ++id) {
    const Op& op = workload.ops[id];
    if (!op.on_stream()) continue;
    const auto [entry, fresh] = known.try_emplace(op.name, colours.names.size());
    if (fresh) colours.names.push_back(entry->first);
    colours.name_of[id] = entry->second;
  }
  return colours;
}

std::vector<Cause> ranked_causes(const PerCause<Time>& times) {
  std::vector<Cause> causes;
  for (std::size_t i = 0; i < times.values.size(); ++i) {
    if (times.values[i] > Time{}) causes.push_back(static_cast<Cause>(i));
  }
  std::stable_sort(causes.begin(), causes.end(), [&](Cause a, Cause b) { return times[a] > times[b]; });
  return causes;
}

std::string picture_title(std::string_view workload, std::string_view gpu) {
  return fmt::format("{} on {}", workload, gpu);
}

}  // namespace gpusim
