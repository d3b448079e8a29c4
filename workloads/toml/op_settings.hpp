// Applies `--set op.PATTERN.KEY=VALUE`: to the tables of a file, or to the lowered ops of any other source.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "workloads/source.hpp"
#include "workloads/toml/fields.hpp"

namespace gpusim {

/// A pattern matches ops by name. If it matches no name at all, it matches them by kind.
class OpSettings {
 public:
  OpSettings(const std::vector<OpSetting>& settings, const std::set<std::string>& op_names);

  /// `table` with the settings for this op laid over it; none if there are none.
  std::optional<Node> apply(const Node& table, std::string_view name, std::string_view kind) const;

  /// Notes which of its settings the op, now read, has a key for.
  void record(const Fields& fields, std::string_view name, std::string_view kind);

  /// Throws for a setting that no op took.
  void check_all_used() const;

 private:
  struct Entry {
    OpSetting given;
    Node value;
    bool by_kind = false;
    bool used = false;
    std::string complaint;

    bool matches(std::string_view name, std::string_view kind) const;
  };

  std::vector<Entry> entries_;
};

/// `pdl`, if the table has it.
std::optional<Pdl> read_pdl(Fields& fields);

/// For sources that are not TOML. Their ops have `pdl`, `at`, `schedule` and the keys of `edit_kernel`.
void apply_op_settings(Workload& workload, const Gpu& gpu, const std::vector<OpSetting>& settings);

}  // namespace gpusim
