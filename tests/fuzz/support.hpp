// What the fuzz targets share. A target may refuse its input with the error that users would see; any other
// exception, a sanitizer's report or a broken `require` is a fault.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "sim/study/scenario.hpp"

namespace gpusim::fuzz {

/// Each target defines this.
void test_one(const std::string& bytes);

void require(bool holds, std::string_view what);

/// Runs `action`, and tells whether it got by without an InputError.
bool accepted(const std::function<void()>& action);

InputFile file_of(std::string bytes);

/// On the source's own GPU, or failing that an H100.
Scenario scenario_of(SourcePtr source);

/// Whether simulating it is quick. Work that is merely large would hide the inputs that hang.
bool is_small(const Workload& workload);

/// Lowers what a reader opened, if it opened anything.
void lower(SourcePtr source);

}  // namespace gpusim::fuzz
