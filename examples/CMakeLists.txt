if(SYMPOST_BUILD_PROGRAM)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} cli/*.cpp)
  # The linker keeps its first copy of an inline function, which must be a fully optimised one.
  set(heavy cli/search.cpp cli/models.cpp cli/predict.cpp)
  list(REMOVE_ITEM sources ${heavy})
  list(PREPEND sources ${heavy})
  sympost_add_program(sympost-program SOURCES ${sources} LIBRARIES CLI11::CLI11 fmt::fmt)
  set_target_properties(sympost-program PROPERTIES
    OUTPUT_NAME sympost RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  set_source_files_properties(cli/options.cpp PROPERTIES
    COMPILE_DEFINITIONS SYMPOST_VERSION="${PROJECT_VERSION}")
  # These units do little work, and compile in half the time when they are optimised less.
  set_source_files_properties(cli/options.cpp cli/fit.cpp cli/summary.cpp cli/corpus.cpp
    PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)

  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
  if(MPI_CXX_FOUND)
    target_link_libraries(sympost-program PRIVATE MPI::MPI_CXX)
    target_compile_definitions(sympost-program PRIVATE SYMPOST_PROGRAM_MPI)
  endif()
endif()
