// How attention is cut into blocks: tiles of queries, the keys that each one visits, and splits of those.
#pragma once

#include <vector>

#include "workloads/operators/attention.hpp"

namespace gpusim {

inline constexpr std::int64_t kv_tile = 128;  // keys in one step of the main loop

/// Query tiles that visit about as many keys. Amounts are means for one tile.
struct TileBand {
  std::int64_t tiles = 0;       // for each unit
  std::int64_t first_tile = 0;  // among the query tiles of all sequences
  std::int64_t splits = 1;
  double rows = 0;      // that hold a query
  double keys = 0;      // that it loads
  double kv_steps = 0;  // those keys, in whole steps
};

struct AttentionPlan {
  bool decode = false;
  int tile_q = 128;
  bool packed = false;
  bool heaviest_first = false;
  std::int64_t units = 1;       // batch times the heads, or the KV heads if they are packed
  std::vector<TileBand> bands;  // in the order of the grid

  std::int64_t blocks(const TileBand& band) const { return units * band.tiles * band.splits; }
};

/// The first and one past the last key that the query at `position` sees, counted from 0.
std::int64_t first_key(const AttentionShape& shape, SequenceLengths lengths, std::int64_t position);
std::int64_t end_key(const AttentionShape& shape, SequenceLengths lengths, std::int64_t position);

/// Throws ValueError for a shape that makes no sense.
void check_shape(const AttentionShape& shape);

AttentionPlan plan_attention(const AttentionShape& shape, const OperatorContext& context,
                             const AttentionChoices& choices);

}  // namespace gpusim
