#include "sim/report/pictures.hpp"

namespace gpusim {

std::string chrome_trace(const Run&, const Analysis&, const Timeline&) { return {}; }
std::string html_report(const Run&, const Analysis&, const Timeline&) { return {}; }
std::string svg_timeline(const Run&, const Analysis&, const Timeline&) { return {}; }
std::string sweep_html(const Sweep&) { return {}; }
std::string sweep_svg(const Sweep&) { return {}; }

}  // namespace gpusim
