if(SYMPOST_BUILD_PROGRAM)
  # Three units, so that each part of the library is compiled once. The linker keeps its first copy
  # of an inline function, so they stand in falling order of optimisation.
  set(searching search models baselines)
  set(files inputs corpus fit predict summary outputs)
  set(words options baseline_options values console processes main)
  set(level_files -O2)
  set(level_words -O0)
  set(units)
  foreach(unit IN ITEMS searching files words)
    list(TRANSFORM ${unit} REPLACE ".+" "#include \"${CMAKE_CURRENT_SOURCE_DIR}/cli/\\0.cpp\"\n")
    string(JOIN "" lines ${${unit}})
    file(CONFIGURE OUTPUT ${unit}.cpp CONTENT "${lines}")
    list(APPEND units ${CMAKE_CURRENT_BINARY_DIR}/${unit}.cpp)
    set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/${unit}.cpp PROPERTIES
      COMPILE_OPTIONS "$<$<CONFIG:Release>:${level_${unit}}>")
  endforeach()
  sympost_add_program(sympost-program SOURCES ${units} LIBRARIES CLI11::CLI11 fmt::fmt)
  set_target_properties(sympost-program PROPERTIES
    OUTPUT_NAME sympost RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_compile_definitions(sympost-program PRIVATE SYMPOST_VERSION="${PROJECT_VERSION}")

  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
  if(MPI_CXX_FOUND)
    target_link_libraries(sympost-program PRIVATE MPI::MPI_CXX)
    target_compile_definitions(sympost-program PRIVATE SYMPOST_PROGRAM_MPI)
  endif()
endif()
