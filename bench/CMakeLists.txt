find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
gpusim_unite(sources)
add_executable(gpusim_bench ${sources})
target_link_libraries(gpusim_bench PRIVATE gpusim_internal benchmark::benchmark_main)
