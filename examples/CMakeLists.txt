if(SYMPOST_BUILD_PROGRAM)
  add_library(sympost-cli OBJECT)
  set_target_properties(sympost-cli PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
  target_link_libraries(sympost-cli PUBLIC sympost-flags CLI11::CLI11 fmt::fmt)
  target_include_directories(sympost-cli PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_options(sympost-cli PRIVATE ${sympost_native})
  target_compile_definitions(sympost-cli PRIVATE
    ${sympost_compiled_definitions} SYMPOST_VERSION="${PROJECT_VERSION}")
  # Only the first unit knows the engines.
  sympost_add_unit(sympost-cli searching -O2 cli/search.cpp cli/models.cpp cli/baselines.cpp)
  sympost_add_unit(sympost-cli files -O1 cli/inputs.cpp cli/corpus.cpp cli/fit.cpp cli/predict.cpp
    cli/new_rows.cpp
    cli/summary.cpp cli/outputs.cpp cli/formula_table.cpp
    cli/dynamics.cpp cli/system_summary.cpp cli/trajectories.cpp)
  sympost_add_unit(sympost-cli words -O0 cli/options.cpp cli/flags.cpp cli/baseline_options.cpp
    cli/values.cpp cli/console.cpp cli/processes.cpp cli/program.cpp)

  sympost_add_twin_objects(sympost-cli CLI11::CLI11 fmt::fmt)

  find_package(Iconv REQUIRED)
  set(libraries sympost-flags fmt::fmt Iconv::Iconv)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
  if(MPI_CXX_FOUND)
    list(APPEND libraries MPI::MPI_CXX)
    target_link_libraries(sympost-cli PRIVATE MPI::MPI_CXX)
    target_compile_definitions(sympost-cli PRIVATE SYMPOST_PROGRAM_MPI)
  endif()

  # The commands take the objects of sympost::compiled, whose flags they share. Those come first, so
  # that the linker keeps their inline functions.
  set(objects $<TARGET_OBJECTS:sympost-objects> $<TARGET_OBJECTS:sympost-cli>)
  add_library(sympost-commands SHARED EXCLUDE_FROM_ALL ${objects})
  set_target_properties(sympost-commands PROPERTIES
    OUTPUT_NAME sympost-commands LINKER_LANGUAGE CXX)
  target_link_libraries(sympost-commands PRIVATE ${libraries})
  sympost_check_processor(sympost-commands)
  sympost_add_twin_library(sympost-commands sympost-objects sympost-cli)

  add_executable(sympost-program cli/main.cpp)
  set_target_properties(sympost-program PROPERTIES
    OUTPUT_NAME sympost RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  if(sympost_dispatch)
    target_link_libraries(sympost-program PRIVATE sympost-commands)
  else() # one file, which can be copied
    target_sources(sympost-program PRIVATE ${objects})
    target_link_libraries(sympost-program PRIVATE ${libraries})
    sympost_check_processor(sympost-program)
  endif()
endif()

if(SKBUILD) # pip is building the Python package
  add_subdirectory(python)
endif()
