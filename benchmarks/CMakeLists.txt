file(GLOB sources CONFIGURE_DEPENDS *.cpp)
sympost_add_program(sympost-bench SOURCES ${sources} LIBRARIES fmt::fmt UNITY)
target_compile_definitions(sympost-bench PRIVATE SYMPOST_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
set_target_properties(sympost-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
