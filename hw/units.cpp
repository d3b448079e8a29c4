// Conversion of real numbers to simulated time.
#include "hw/units.hpp"

#include <algorithm>
#include <cmath>

namespace gpusim {

Time from_picoseconds(double value) {
  constexpr double most = 0x1p61;
  return Time{std::llround(std::isnan(value) ? most : std::clamp(value, -most, most))};
}

}  // namespace gpusim
