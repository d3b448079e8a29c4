// Simulates whatever loads, in a mode that the input's length picks, and checks what holds for every run.
#include <array>

#include "tests/fuzz/support.hpp"
#include "workloads/load.hpp"

namespace gpusim {
namespace {

constexpr std::array<const char*, 8> modes{"",      "",    "serial",     "streams",
                                           "graph", "pdl", "persistent", "persistent:dynamic=2"};

void check_run(const Run& run) {
  for (const OpResult& op : run.result.ops) {
    fuzz::require(Time{} <= op.start && op.start <= op.end && op.end <= run.result.makespan,
                  "every op lies within the run");
  }
  const Analysis analysis = analyse(run);
  Time reached{};
  for (const Segment& segment : analysis.critical_path) {
    fuzz::require(segment.start == reached && segment.end >= reached,
                  "the critical path has no hole or overlap");
    reached = segment.end;
  }
  fuzz::require(reached == run.result.makespan, "the critical path ends at the makespan");
  // Each step's end is rounded to a picosecond.
  const Time slack = scaled(run.result.makespan, 1e-6) + std::chrono::nanoseconds(100);
  fuzz::require(analysis.bounds.roofline <= run.result.makespan + slack, "no run beats its roofline");
}

}  // namespace

void fuzz::test_one(const std::string& bytes) {
  Scenario scenario = scenario_of(parse_source(file_of(bytes)));
  if (!is_small(prepare(scenario).workload)) return;
  scenario.mode = modes[bytes.size() % modes.size()];
  const Run run = run_scenario(scenario);
  if (!run.result.deadlock) check_run(run);
}

}  // namespace gpusim
