if(SYMPOST_BUILD_PROGRAM)
  add_library(sympost-cli OBJECT)
  target_link_libraries(sympost-cli PUBLIC sympost-flags CLI11::CLI11 fmt::fmt)
  target_include_directories(sympost-cli PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_options(sympost-cli PRIVATE ${sympost_native})
  target_compile_definitions(sympost-cli PRIVATE
    ${sympost_compiled_definitions} SYMPOST_VERSION="${PROJECT_VERSION}")
  # Only the first unit knows the engines.
  sympost_add_unit(sympost-cli searching -O2 cli/search.cpp cli/models.cpp cli/baselines.cpp)
  sympost_add_unit(sympost-cli files -O1 cli/inputs.cpp cli/corpus.cpp cli/fit.cpp cli/predict.cpp
    cli/new_rows.cpp
    cli/summary.cpp cli/outputs.cpp
    cli/dynamics.cpp cli/system_summary.cpp cli/trajectories.cpp)
  sympost_add_unit(sympost-cli words -O0 cli/options.cpp cli/baseline_options.cpp cli/values.cpp
    cli/console.cpp cli/processes.cpp cli/main.cpp)

  # The program takes the objects of sympost::compiled, whose flags it shares, and so stays one file
  # that can be copied. They come first, so that the linker keeps their inline functions.
  add_executable(sympost-program $<TARGET_OBJECTS:sympost-objects> $<TARGET_OBJECTS:sympost-cli>)
  find_package(Iconv REQUIRED)
  target_link_libraries(sympost-program PRIVATE sympost-flags fmt::fmt Iconv::Iconv)
  sympost_check_processor(sympost-program)
  set_target_properties(sympost-program PROPERTIES
    OUTPUT_NAME sympost RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
  if(MPI_CXX_FOUND)
    target_link_libraries(sympost-cli PRIVATE MPI::MPI_CXX)
    target_link_libraries(sympost-program PRIVATE MPI::MPI_CXX)
    target_compile_definitions(sympost-cli PRIVATE SYMPOST_PROGRAM_MPI)
  endif()
endif()
