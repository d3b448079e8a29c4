// The least of a fixed set of keys, as a flat binary tree.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <vector>

namespace gpusim::engine {

template <class Key>
class Tournament {
 public:
  /// Every slot starts at `absent`, which is larger than any real key.
  Tournament(std::size_t slots, Key absent) : leaves_(std::bit_ceil(slots)), nodes_(2 * leaves_, absent) {}

  Key least() const { return nodes_[1]; }

  void set(std::size_t slot, Key key) {
    std::size_t node = leaves_ + slot;
    if (nodes_[node] == key) return;
    for (nodes_[node] = key; node > 1; node /= 2) {
      key = std::min(key, nodes_[node ^ 1]);
      nodes_[node / 2] = key;
    }
  }

  /// Calls `visit(slot)` for every key up to `most`.
  template <class Visit>
  void for_each_up_to(Key most, Visit&& visit) const {
    if (least() <= most) descend(1, most, visit);
  }

 private:
  template <class Visit>
  void descend(std::size_t node, Key most, Visit& visit) const {
    while (node < leaves_) {
      const Key left = nodes_[2 * node];
      const Key right = nodes_[2 * node + 1];
      // Ties are rare, so this branch predicts well, and the step down needs none.
      if (std::max(left, right) <= most) descend(2 * node, most, visit);
      node = 2 * node + static_cast<std::size_t>(right <= most);
    }
    visit(node - leaves_);
  }

  std::size_t leaves_;
  std::vector<Key> nodes_;
};

}  // namespace gpusim::engine
