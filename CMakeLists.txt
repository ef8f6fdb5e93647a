cmake_minimum_required(VERSION 3.21...3.25)
project(sympost VERSION 0.1.0 DESCRIPTION "Bayesian symbolic regression" LANGUAGES CXX)

option(SYMPOST_USE_OPENMP "Use threads, if the compiler has OpenMP" ON)
option(SYMPOST_NATIVE "Compile sympost::compiled and our programs for this processor only" OFF)
option(SYMPOST_DISPATCH "Otherwise compile them twice, and choose AVX2 at run time" ON)
option(SYMPOST_INSTALL "Define the install rules" ${PROJECT_IS_TOP_LEVEL})
option(SYMPOST_BUILD_PROGRAM "Build the sympost program" ${PROJECT_IS_TOP_LEVEL})
option(SYMPOST_BUILD_BENCHMARKS "Offer the benchmarks as targets" ${PROJECT_IS_TOP_LEVEL})
option(SYMPOST_BUILD_TESTS "Build the tests and the library examples" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)

add_library(sympost INTERFACE)
add_library(sympost::sympost ALIAS sympost)
target_compile_features(sympost INTERFACE cxx_std_20)
target_include_directories(sympost INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(sympost INTERFACE Eigen3::Eigen)
# Eigen's threaded products round differently on different numbers of threads.
target_compile_definitions(sympost INTERFACE EIGEN_DONT_PARALLELIZE)
# An installed package looks for these again, on its user's machine.
foreach(target IN LISTS sympost_found_targets)
  target_link_libraries(sympost INTERFACE $<BUILD_INTERFACE:${target}>)
endforeach()

if(sympost_can_fit)
  include(cmake/Native.cmake)
  include(cmake/Dispatch.cmake)
  include(cmake/Compiled.cmake)
endif()

if(SYMPOST_BUILD_PROGRAM OR SYMPOST_BUILD_BENCHMARKS OR SYMPOST_BUILD_TESTS)
  include(cmake/Programs.cmake)
  if(SYMPOST_BUILD_TESTS)
    enable_testing()
  endif()
  add_subdirectory(examples)
  if(SYMPOST_BUILD_BENCHMARKS)
    add_subdirectory(benchmarks)
  endif()
  if(SYMPOST_BUILD_TESTS)
    add_subdirectory(tests)
  endif()
endif()

if(PROJECT_IS_TOP_LEVEL)
  add_custom_target(reference
    COMMAND ${CMAKE_COMMAND} -E env OUTPUT=${PROJECT_BINARY_DIR} VERSION=${PROJECT_VERSION}
            doxygen docs/Doxyfile
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endif()

if(SYMPOST_INSTALL)
  include(cmake/Install.cmake)
endif()
