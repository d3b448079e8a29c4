// The engine's unit of state: blocks that are alike, and at the same point, on every SM of a run.
#pragma once

#include <cstdint>

#include "sim/engine/sm_sharing.hpp"

namespace gpusim::engine {

struct Gate;

enum class State : std::uint8_t {
  fresh,   // about to begin its task
  worked,  // its work step has just ended
  working,
  waiting,
  idle,  // a persistent worker without a task
  leaving,
  gone,
};
enum class Phase : std::uint8_t { dequeue, opening_wait, steps };

/// Where blocks are in their kernel.
struct Position {
  OpId op = 0;
  TaskId task = 0;
  std::uint32_t step = 0;  // the next one
  State state = State::fresh;
  Phase phase = Phase::steps;
  bool triggered = false;
  bool numbered = false;  // then it is a single block, whose number matters
  std::int64_t block = 0;
  const Gate* gate = nullptr;  // waiting: for this to reach `needed`
  std::int64_t needed = 0;
  std::uint32_t resumed_by = 0;  // position in the list of wake-ups by other ops, from 1; 0 for none

  friend bool operator==(const Position&, const Position&) = default;
};

struct Cohort : Position, Share {
  Cause cause = Cause::latency;  // what its time counts as, for now
  bool held = false;             // by the memory's water level, below its ceiling
  double left = 0;               // of the step, as of the run's last update
  Time end{};                    // of the step, if not held
  double target = 0;             // the reading of the memory's clock at that end, if held

  std::uint32_t history = 0;  // see SpanLog

  /// Forgets the last task, so that all idle workers of a kernel are alike.
  void make_idle() {
    static_cast<Position&>(*this) = {.op = op, .state = State::idle, .triggered = triggered};
    cause = Cause::counter;
  }

  /// Whether both have the same future.
  bool alike(const Cohort& other) const {
    const bool same_place = !numbered && static_cast<const Position&>(*this) == other;
    return same_place && (state != State::working || left == other.left);
  }
};

}  // namespace gpusim::engine
