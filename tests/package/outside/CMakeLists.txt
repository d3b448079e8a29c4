# A project that uses gpusim: fetched from GPUSIM_URL if that is set, and otherwise installed.
cmake_minimum_required(VERSION 3.22)
project(outside LANGUAGES CXX)

if(GPUSIM_URL)
  include(FetchContent)
  FetchContent_Declare(gpusim GIT_REPOSITORY ${GPUSIM_URL} GIT_TAG main)
  FetchContent_MakeAvailable(gpusim)
else()
  find_package(gpusim 1.0 REQUIRED)
endif()

add_executable(outside main.cpp)
target_link_libraries(outside PRIVATE gpusim::gpusim)
