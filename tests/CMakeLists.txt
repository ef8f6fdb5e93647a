# Each folder of *_test.cpp files is one program. The first precompiles the headers for all.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
list(TRANSFORM folders REPLACE "/.*" "")
list(REMOVE_DUPLICATES folders)
list(REMOVE_ITEM folders core)
foreach(folder IN ITEMS core ${folders})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  sympost_add_program(test-${folder} SOURCES ${sources}
    LIBRARIES Catch2::Catch2WithMain rapidcheck UNITY QUICK_BUILD)
  target_include_directories(test-${folder} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(test-${folder} PRIVATE SYMPOST_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # A precompiled header loses the pragmas with which core/eigen.hpp quietens g++'s intrinsics.
  target_compile_options(test-${folder} PRIVATE
    "$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized;-Wno-uninitialized>")
  if(folder STREQUAL core)
    target_precompile_headers(test-core PRIVATE
      <sympost/core/eigen.hpp> <Eigen/Cholesky> <support/catch.hpp>
      <filesystem> <fstream> <functional> <optional> <random> <span> <unordered_map>)
  else()
    target_precompile_headers(test-${folder} REUSE_FROM test-core)
  endif()
  sympost_add_test(${folder} test-${folder})
endforeach()

# A script gets the program and the checkout.
if(TARGET sympost-program)
  file(GLOB scripts CONFIGURE_DEPENDS cli/*.sh)
  foreach(script IN LISTS scripts)
    cmake_path(GET script STEM name)
    sympost_add_test(cli-${name} bash ${script} $<TARGET_FILE:sympost-program> ${PROJECT_SOURCE_DIR})
    set_tests_properties(cli-${name} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endif()

# An outside project uses the library in each of the supported ways.
if(SYMPOST_INSTALL)
  list(JOIN CMAKE_PREFIX_PATH "|" prefixes)
  foreach(way IN ITEMS find_package add_subdirectory FetchContent)
    sympost_add_test(package-${way} ${CMAKE_COMMAND}
      -DWAY=${way} -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR}
      -DGENERATOR=${CMAKE_GENERATOR} -DCOMPILER=${CMAKE_CXX_COMPILER}
      -DPREFIXES=${prefixes}
      -P ${CMAKE_CURRENT_SOURCE_DIR}/package/check.cmake)
  endforeach()
endif()
