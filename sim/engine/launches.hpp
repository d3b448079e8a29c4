// The life of an op outside the SMs: its call on the host, the edges that make it ready, and its completion.
#pragma once

#include <span>
#include <vector>

#include "sim/engine/events.hpp"
#include "sim/engine/launch_graph.hpp"
#include "sim/engine/result.hpp"

namespace gpusim::engine {

class Launches {
 public:
  Launches(const Gpu& gpu, const Workload& workload, EventQueue& events, std::vector<OpResult>& results);

  /// Issues calls until the host is busy, blocked or done.
  void run_host(Time now);

  /// The op has placed its last block, or has started if it is a copy.
  void on_placed(OpId op, Time now);
  void on_triggered(OpId op, Time now);
  /// The op has done all its work, flush included. It completes once the op ahead in its stream has.
  void on_finished(OpId op, Time now);

  bool primaries_complete(OpId op) const { return states_[op].primaries == 0; }
  bool is_complete(OpId op) const { return states_[op].complete; }
  /// When the last call issued so far ends.
  Time host_free() const { return next_call_ == 0 ? Time{} : results_[next_call_ - 1].call_end; }
  bool all_done() const { return next_call_ == states_.size() && incomplete_ == 0; }

  /// For a deadlock report: what holds back the first op of each stream that is issued but not ready, and the
  /// host.
  std::vector<std::string> describe_stalls() const;

 private:
  struct OpState {
    std::uint32_t unmet = 0;      // of its arrival, its edges and its queue
    std::uint32_t primaries = 0;  // that are not complete
    std::uint32_t first_successor = 0;
    std::optional<OpId> next_in_stream;
    std::optional<OpId> next_in_queue;
    bool triggered = false;
    bool finished = false;
    bool complete = false;
  };

  struct Successor {
    OpId op = 0;
    bool on_trigger = false;
    Time gap{};
  };

  std::span<const Successor> successors(OpId op) const;
  void satisfy(OpId op, const Release& release);
  void count_met(OpId op, Time at);
  void complete(OpId op, Time now);

  /// Each gives the time at which the host is free again, or none if it is blocked.
  std::optional<Time> try_sync(const Op& op, Time now);
  std::optional<Time> try_launch(OpId end, Time now);

  const LaunchCosts& costs_;
  const Workload& workload_;
  EventQueue& events_;
  std::vector<OpResult>& results_;
  std::vector<LaunchNode> nodes_;
  std::vector<OpState> states_;
  std::vector<Successor> successors_;

  OpId next_call_ = 0;
  OpId call_end_ = 0;  // one past the ops of the call at `next_call_`, once that is known
  Time call_at_{};
  bool host_blocked_ = false;
  std::size_t sync_progress_ = 0;  // how many of the sync's `after` are known to be complete
  std::int64_t incomplete_ = 0;    // among the ops issued
  std::int64_t incomplete_eager_ = 0;
};

}  // namespace gpusim::engine
