# How this project's own programs are compiled. None of it reaches users of sympost::sympost.

option(SYMPOST_WERROR "Treat warnings as errors" OFF)
set(SYMPOST_SANITIZE "" CACHE STRING "Sanitizers for our programs, such as address,undefined")

set(CMAKE_CXX_EXTENSIONS OFF)
set_target_properties(sympost-objects PROPERTIES CXX_EXTENSIONS OFF)

add_library(sympost-flags INTERFACE)
target_link_libraries(sympost-flags INTERFACE sympost::sympost)
target_compile_options(sympost-flags INTERFACE
  -fno-math-errno -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
  $<$<BOOL:${SYMPOST_WERROR}>:-Werror>
  # g++ takes an included source file for a header. It compiles faster if it seldom collects garbage.
  "$<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage;--param=ggc-min-heapsize=2000000>")

if(SYMPOST_SANITIZE)
  target_compile_options(sympost-flags INTERFACE
    -fsanitize=${SYMPOST_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1 -UNDEBUG)
  target_compile_definitions(sympost-flags INTERFACE _GLIBCXX_ASSERTIONS)
  target_link_options(sympost-flags INTERFACE -fsanitize=${SYMPOST_SANITIZE})
endif()

target_link_libraries(sympost-objects PRIVATE sympost-flags)

# sympost_add_program(NAME SOURCES file... [LIBRARIES target...] [UNITY] [QUICK_BUILD] [PORTABLE])
#   UNITY        compiles the sources as one unit, so that the library is compiled once
#   QUICK_BUILD  optimises less, for programs that take longer to compile than to run
#   PORTABLE     leaves out -march=native, whatever SYMPOST_NATIVE says
function(sympost_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "UNITY;QUICK_BUILD;PORTABLE" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE sympost-flags ${arg_LIBRARIES})
  if(NOT arg_PORTABLE)
    target_compile_options(${name} PRIVATE ${sympost_native})
  endif()
  if(arg_UNITY)
    set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()
  if(arg_QUICK_BUILD AND CMAKE_CXX_FLAGS_RELEASE MATCHES -O3)
    target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
endfunction()

# sympost_add_test(NAME command...) runs from the checkout. Tests run side by side, so their idle
# threads must sleep rather than spin.
function(sympost_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "OMP_WAIT_POLICY=passive;RC_PARAMS=seed=1")
endfunction()
