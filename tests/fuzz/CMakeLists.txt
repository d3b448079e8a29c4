# A libFuzzer program for each NAME_fuzzer.cpp, called fuzz_NAME. scripts/fuzz builds and runs them.
add_library(fuzz_support STATIC support.cpp)
target_link_libraries(fuzz_support PUBLIC gpusim_internal)
add_custom_target(fuzzers)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_fuzzer.cpp)
foreach(source IN LISTS sources)
  string(REGEX REPLACE "(.*)_fuzzer.cpp" "fuzz_\\1" program ${source})
  add_executable(${program} ${source})
  target_link_libraries(${program} PRIVATE fuzz_support)
  target_link_options(${program} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${program})
endforeach()
