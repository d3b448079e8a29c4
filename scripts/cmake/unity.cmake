# Most of the time to compile or lint a file goes into the standard headers, so the sources of one folder are
# built as one unit. That also lets the compiler inline across the engine's files.
# Names in the anonymous namespaces of one folder must therefore differ.

# Replaces the absolute paths in the list named `list_name` by one generated file for each of their folders.
function(gpusim_unite list_name)
  if(NOT GPUSIM_UNITY)
    return()
  endif()
  set(units "")
  foreach(path IN LISTS ${list_name})
    file(RELATIVE_PATH relative ${PROJECT_SOURCE_DIR} ${path})
    get_filename_component(folder ${relative} DIRECTORY)
    string(MAKE_C_IDENTIFIER ${folder} unit)
    list(APPEND units ${unit})
    string(APPEND content_${unit} "#include \"${relative}\"  // NOLINT(bugprone-suspicious-include)\n")
  endforeach()
  list(REMOVE_DUPLICATES units)
  set(files "")
  foreach(unit IN LISTS units)
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/units/${unit}.cpp CONTENT "${content_${unit}}")
    list(APPEND files ${PROJECT_BINARY_DIR}/units/${unit}.cpp)
  endforeach()
  set(${list_name} ${files} PARENT_SCOPE)
endfunction()
