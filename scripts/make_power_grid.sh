#!/bin/sh
# Prints the built-in matrix power-grid, or with SIDE, a network of SIDE x SIDE buses:
#
#     scripts/make_power_grid.sh [SIDE] | gzip -9n > configs/workloads/power-grid.mtx.gz
#
# Each bus has a line to its left or its upper neighbour, and some have both. The unknowns are each bus's
# voltage and angle, and each line's active and reactive flow. A line couples its flows and its two buses,
# and a bus's balance couples the flows of one kind that meet there.
set -eu

awk -v side="${1:-36}" '
  # Park and Miller, so that every awk gives the same network.
  function random() { state = state * 16807 % 2147483647; return state / 2147483647 }

  function couple(row, column,    key) {
    key = row > column ? row " " column : column " " row
    if (!(key in seen)) { seen[key]; entries[++count] = key }
  }

  function meet(bus, flow,    i) {
    for (i = 1; i <= degree[bus]; i++) {
      couple(flow, flows[bus, i])
      couple(flow + 1, flows[bus, i] + 1)
    }
    flows[bus, ++degree[bus]] = flow
  }

  function add_line(from, to,    unknown, i, j) {
    split((2 * from + 1) " " (2 * from + 2) " " (2 * to + 1) " " (2 * to + 2) " " (rows + 1) " " (rows + 2), unknown)
    for (i = 1; i <= 6; i++) for (j = 1; j <= i; j++) couple(unknown[i] + 0, unknown[j] + 0)
    meet(from, rows + 1)
    meet(to, rows + 1)
    rows += 2
  }

  BEGIN {
    state = 1
    meshed = 0.15
    rows = 2 * side * side
    for (bus = 1; bus < side * side; bus++) {
      both = random() < meshed
      left = random() < 0.5
      if (bus % side > 0 && (bus < side || both || left)) add_line(bus - 1, bus)
      if (bus >= side && (bus % side == 0 || both || !left)) add_line(bus - side, bus)
    }
    print "%%MatrixMarket matrix coordinate pattern symmetric"
    print "% Sparse Cholesky, level by level, on the KKT matrix of a generated power grid of " side * side " buses"
    print rows, rows, count
    for (i = 1; i <= count; i++) print entries[i]
  }'
