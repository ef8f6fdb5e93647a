# sympost::compiled: the bodies of the functions that core/compiled.hpp describes, compiled once.
#
# The library is shared and exports only those functions. In an archive, the linker would merge its
# inline functions with the caller's copies, and two copies for different instruction sets share a
# name but not their use of registers and scratch space.

add_library(sympost-objects OBJECT EXCLUDE_FROM_ALL)
set_target_properties(sympost-objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
# Eigen's allocator would otherwise change with the instruction set. The two alignments must agree,
# or `stableNorm` takes its buffer on the stack to be aligned as the heap is.
set(sympost_compiled_definitions
  SYMPOST_COMPILED EIGEN_MAX_ALIGN_BYTES=64 EIGEN_MAX_STATIC_ALIGN_BYTES=64)
target_compile_definitions(sympost-objects PRIVATE ${sympost_compiled_definitions})
target_compile_options(sympost-objects PRIVATE -fno-math-errno -fno-semantic-interposition)
target_link_libraries(sympost-objects PRIVATE sympost::sympost)
target_compile_options(sympost-objects PRIVATE ${sympost_native})

# sympost_add_unit(TARGET NAME LEVEL file...) compiles the files as one unit, with the macro
# SYMPOST_UNIT_<NAME> defined. LEVEL replaces the -O3 of a release.
function(sympost_add_unit target name level)
  string(TOUPPER SYMPOST_UNIT_${name} macro)
  list(TRANSFORM ARGN REPLACE ".+" "#include <\\0>\n" OUTPUT_VARIABLE lines)
  string(JOIN "" text "#define ${macro}\n" ${lines})
  set(unit ${CMAKE_CURRENT_BINARY_DIR}/units/${name}.cpp)
  file(CONFIGURE OUTPUT ${unit} CONTENT "${text}")
  target_sources(${target} PRIVATE ${unit})
  if(CMAKE_CXX_FLAGS_RELEASE MATCHES -O3)
    set_source_files_properties(${unit} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:${level}>)
  endif()
endfunction()

function(sympost_add_bodies name level)
  list(TRANSFORM ARGN REPLACE ".+" "sympost/\\0.hpp")
  sympost_add_unit(sympost-objects ${name} ${level} ${ARGN})
endfunction()

# Each unit pays for all that it includes, so bodies that need the same headers share one, and only
# one knows the engines. The linker keeps its first copy of an inline function, so the units stand in
# falling order of optimisation.
sympost_add_bodies(model -O3 api/problem posterior/prediction/values)
sympost_add_bodies(networks -O3 vae/instances)
sympost_add_bodies(search -O2 api/latent_map api/run search/engines/assemblies)
sympost_add_bodies(rates -O2 api/systems posterior/systems/trajectory_predictor)
sympost_add_bodies(posterior -O2 api/score posterior/families/comparison
  posterior/families/posterior_reader posterior/prediction/predictor
  posterior/derived/estimator posterior/derived/planner)
sympost_add_bodies(tables -O2 io/csv/to_dataset io/csv/to_time_series io/csv/table_reader)
sympost_add_bodies(results -O1 io/export/languages io/json/reader io/json/writer io/report/page
  io/report/plots io/export/systems io/json/system_reader io/json/system_writer
  io/report/system_page)

add_library(sympost-compiled SHARED $<TARGET_OBJECTS:sympost-objects>)
add_library(sympost::compiled ALIAS sympost-compiled)
set_target_properties(sympost-compiled PROPERTIES
  OUTPUT_NAME sympost EXPORT_NAME compiled LINKER_LANGUAGE CXX
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_definitions(sympost-compiled INTERFACE ${sympost_compiled_definitions})
target_link_libraries(sympost-compiled PUBLIC sympost::sympost)
sympost_check_processor(sympost-compiled)
if(NOT PROJECT_IS_TOP_LEVEL) # built only for those who link to it
  set_target_properties(sympost-compiled PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
sympost_add_twin_objects(sympost-objects)
sympost_add_twin_library(sympost-compiled sympost-objects)
