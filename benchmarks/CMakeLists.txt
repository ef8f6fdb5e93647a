# Nothing here is built unless it is asked for.
function(add_benchmark name)
  sympost_add_program(${name} LIBRARIES fmt::fmt UNITY ${ARGN})
  target_compile_definitions(${name} PRIVATE SYMPOST_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} EXCLUDE_FROM_ALL ON)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_benchmark(sympost-bench SOURCES ${sources})

# Our side of the comparisons with peers, and a virtual environment for theirs.
file(GLOB workloads CONFIGURE_DEPENDS peers/workloads/*.cpp)
add_benchmark(sympost-workloads SOURCES main.cpp ${workloads})
add_benchmark(sympost-workloads-portable SOURCES main.cpp ${workloads} PORTABLE)
set(venv ${PROJECT_BINARY_DIR}/venv)
set(requirements ${CMAKE_CURRENT_SOURCE_DIR}/peers/requirements.txt)
add_custom_command(OUTPUT ${venv}/requirements.txt DEPENDS ${requirements}
  COMMAND python3 -m venv ${venv}
  COMMAND ${venv}/bin/pip install --quiet -r ${requirements}
  COMMAND ${CMAKE_COMMAND} -E copy ${requirements} ${venv}
  COMMENT "Installing the peers from PyPI")
add_custom_target(peers DEPENDS ${venv}/requirements.txt)
add_dependencies(peers sympost-program sympost-bench sympost-workloads sympost-workloads-portable)
