# Finds the libraries that gpusim links to, and lists them in GPUSIM_LIBRARIES.
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(simdjson REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)

# SuiteSparse has had a CMake package only since version 6, and yaml-cpp a namespace since 0.8.
if(NOT TARGET gpusim::amd)
  find_path(GPUSIM_AMD_INCLUDE_DIR amd.h PATH_SUFFIXES suitesparse REQUIRED)
  find_library(GPUSIM_AMD_LIBRARY amd REQUIRED)
  add_library(gpusim::amd UNKNOWN IMPORTED)
  set_target_properties(gpusim::amd PROPERTIES
    IMPORTED_LOCATION ${GPUSIM_AMD_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${GPUSIM_AMD_INCLUDE_DIR})
endif()
if(NOT TARGET yaml-cpp::yaml-cpp)
  add_library(yaml-cpp::yaml-cpp INTERFACE IMPORTED)
  target_link_libraries(yaml-cpp::yaml-cpp INTERFACE yaml-cpp)
endif()

# Newer CMakes have renamed SQLite's target.
set(GPUSIM_SQLITE SQLite::SQLite3)
if(TARGET SQLite3::SQLite3)
  set(GPUSIM_SQLITE SQLite3::SQLite3)
endif()

set(GPUSIM_LIBRARIES
  Boost::headers fmt::fmt gpusim::amd nlohmann_json::nlohmann_json simdjson::simdjson ${GPUSIM_SQLITE}
  Threads::Threads tomlplusplus::tomlplusplus yaml-cpp::yaml-cpp ZLIB::ZLIB)
