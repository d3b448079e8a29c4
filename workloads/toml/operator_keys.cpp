#include "workloads/toml/operator_keys.hpp"

namespace gpusim {

const std::vector<std::string_view>& operator_kinds() {
  static const std::vector<std::string_view> kinds;
  return kinds;
}

LoweredOperator read_operator(std::string_view /*kind*/, Fields& fields, const OperatorContext& /*context*/) {
  fields.fail("kind", "is no operator");
}

}  // namespace gpusim
