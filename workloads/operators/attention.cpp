// The work of attention's blocks: matrix FLOPs, exponentials, and K and V through L2 and HBM.
#include "workloads/operators/attention.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "workloads/operators/attention_plan.hpp"
#include "workloads/operators/grid.hpp"
#include "workloads/operators/rates.hpp"

namespace gpusim {
namespace {

constexpr double partial_output_bytes = 4;
constexpr double decode_row_unit = 16;   // the fewest rows that a matrix instruction takes
constexpr double prefill_row_unit = 64;  // those of one group of warps

struct Operands {
  Bytes queries{};
  Bytes output{};
  Bytes kv{};        // what some query sees of K and V
  double pairs = 0;  // of a query and a key that it sees
};

/// 1 + 2 + ... + `last`.
double triangle(std::int64_t last) { return last > 0 ? real(last) * real(last + 1) / 2 : 0; }

double visible_pairs(const AttentionShape& shape, SequenceLengths lengths) {
  const double ahead = shape.causal ? triangle(lengths.q_len - 1) : 0;
  const double behind =
      triangle(first_key(shape, lengths, lengths.q_len - 1)) - triangle(first_key(shape, lengths, 0) - 1);
  return real(lengths.q_len) * real(lengths.kv_len) - ahead - behind;
}

Bytes key_and_value(const AttentionShape& shape) {
  return bytes_of(shape.kv_dtype.value_or(shape.dtype), 2 * real(shape.head_dim));
}

Operands operands_of(const AttentionShape& shape) {
  check_shape(shape);
  const double heads = real(shape.batch) * real(shape.heads);
  Operands operands;
  for (const SequenceLengths lengths : shape.sequences) {
    const double elements = heads * real(lengths.q_len) * real(shape.head_dim);
    const double keys = real(lengths.kv_len - first_key(shape, lengths, 0));
    operands.queries += bytes_of(shape.dtype, elements);
    operands.output += bytes_of(result_type_of(shape.dtype), elements);
    operands.kv += key_and_value(shape) * (real(shape.batch) * real(shape.kv_heads) * keys);
    operands.pairs += heads * visible_pairs(shape, lengths);
  }
  return operands;
}

/// Decode kernels have one block on an SM, but leave room for a skinny GEMM that PDL lets in.
Footprint footprint_of(const AttentionPlan& plan, const Gpu& gpu) {
  const int most = max_shared_memory(gpu.compute_capability);
  if (plan.decode) return {.threads = 256, .registers = 128, .shared_memory = most * 17 / 32};
  return {.threads = 384, .registers = 168, .shared_memory = most * 7 / 8};
}

/// What the blocks of all bands have in common.
struct Costs {
  const Library::Attention& library;
  FlopType pipe;
  double tensor_share = 1;
  double kv_from_hbm = 1;  // share of the loads of K and V
  double q_from_hbm = 1;
};

Costs costs_of(const AttentionShape& shape, const AttentionPlan& plan, const Operands& operands,
               FlopType pipe, const OperatorContext& context) {
  const Gpu& gpu = context.gpu;
  double blocks = 0;
  Bytes loaded;
  for (const TileBand& band : plan.bands) {
    blocks += real(plan.blocks(band));
    loaded += key_and_value(shape) * (real(plan.units * band.tiles) * band.keys);
  }
  check_grid_size(blocks);
  const double warm = shape.warm_kv ? kept_in_l2(operands.kv + operands.queries + operands.output, gpu) : 0;
  const double fresh = just_written_share(operands.queries, context);
  const double kv_cached =
      plan.decode ? warm : std::max(warm, fresh);  // a prefill's keys come with its queries
  return {.library = plan.decode ? gpu.library.decode : gpu.library.prefill,
          .pipe = pipe,
          .tensor_share = sustained_share(
              gpu.library.prefill, plan.decode ? 1 : static_cast<int>(std::min<double>(blocks, context.sms))),
          .kv_from_hbm = gpu.l2.size.value > 0 ? std::min(1.0, operands.kv / loaded) * (1 - kv_cached) : 1,
          .q_from_hbm = 1 - std::max(warm, fresh)};
}

Work transfer(Bytes bytes, double from_hbm, const Costs& costs) {
  return {.hbm_bytes = bytes * (from_hbm / costs.library.hbm_efficiency), .l2_bytes = bytes * (1 - from_hbm)};
}

BlockWork block_of(const AttentionShape& shape, const AttentionPlan& plan, const TileBand& band,
                   const Costs& costs, const Gpu& gpu) {
  const double splits = real(band.splits);
  const double width = real(shape.head_dim);
  const double row_unit = plan.decode ? decode_row_unit : prefill_row_unit;
  const double scores = std::ceil(band.rows / row_unit) * row_unit * band.kv_steps * real(kv_tile) / splits;

  BlockWork block{.triggers_early = plan.decode};
  block.fill = transfer(bytes_of(shape.dtype, band.rows * width), costs.q_from_hbm / splits, costs);
  block.fill.time = costs.library.block_time;

  block.main = transfer(key_and_value(shape) * (band.keys / splits), costs.kv_from_hbm, costs);
  block.main.time = scaled(costs.library.kv_step, band.kv_steps / splits * width / real(kv_tile));
  block.main.flops[costs.pipe] = {4 * scores * width / costs.tensor_share};
  if (gpu.sm.flops[FlopType::sfu].value > 0) {
    block.main.flops[FlopType::sfu] = {scores / gpu.library.prefill.softmax_efficiency};
  }

  block.finish = transfer(bytes_of(result_type_of(shape.dtype), band.rows * width / splits), 1, costs);
  if (band.splits > 1) {
    block.finish.time = costs.library.reduction;
    block.finish.l2_bytes += Bytes{2 * partial_output_bytes * band.rows * width};  // written, and read back
  }
  return block;
}

/// After the first wave, a decode kernel's blocks are out of step: while one starts, others use its
/// bandwidth.
BlockWork in_later_waves(BlockWork block, const AttentionPlan& plan) {
  if (plan.decode) block.main += std::exchange(block.fill, {});
  return block;
}

std::string describe(const AttentionPlan& plan, const AttentionShape& shape) {
  std::string note = fmt::format("{}, tiles of {} queries", plan.decode ? "decode" : "prefill", plan.tile_q);
  if (plan.packed && shape.heads > shape.kv_heads)
    note += fmt::format(", {} heads packed", shape.heads / shape.kv_heads);
  std::int64_t splits = 1;
  for (const TileBand& band : plan.bands) splits = std::max(splits, band.splits);
  if (splits > 1) note += fmt::format(", split-KV {}", splits);
  if (plan.heaviest_first && plan.bands.size() > 1) note += ", heaviest first";
  return note;
}

}  // namespace

Work ideal_work(const AttentionShape& shape) {
  const Operands operands = operands_of(shape);
  Work work{.hbm_bytes = operands.queries + operands.kv + operands.output};
  work.flops[flop_type_of(shape.dtype)] = {4 * operands.pairs * real(shape.head_dim)};
  return work;
}

LoweredOperator lower_attention(const AttentionShape& shape, const OperatorContext& context,
                                const AttentionChoices& choices) {
  const Gpu& gpu = context.gpu;
  check_library(gpu);
  const Operands operands = operands_of(shape);
  const MatrixPipe pipe = matrix_pipe(shape.dtype, gpu);
  const AttentionPlan plan = plan_attention(shape, context, choices);
  const Costs costs = costs_of(shape, plan, operands, pipe.type, context);

  Kernel kernel{.footprint = footprint_of(plan, gpu), .note = describe(plan, shape)};
  std::int64_t first_wave = resident_blocks(kernel.footprint, context);
  for (const TileBand& band : plan.bands) {
    const BlockWork block = block_of(shape, plan, band, costs, gpu);
    BlockWork starting = block;
    starting.startup = costs.library.startup;
    const std::int64_t first = std::min(first_wave, plan.blocks(band));
    first_wave -= first;
    TilePosition position{.first = band.first_tile * plan.units, .columns = plan.units};
    add_blocks(kernel, "", first, starting, position, context);
    position.first += first;
    add_blocks(kernel, "", plan.blocks(band) - first, in_later_waves(block, plan), position, context);
  }
  return {std::move(kernel), operands.output, pipe.warning};
}

}  // namespace gpusim
