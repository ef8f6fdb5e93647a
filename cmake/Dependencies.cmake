# Finds what the chosen parts need, and names everything that is missing in one message.
# ./run installs the Debian packages that it names.
# No version is asked for, because several of these packages then reject their newer releases.

set(sympost_missing "")
macro(sympost_find package debian_name)
  find_package(${package} QUIET)
  if(NOT ${package}_FOUND)
    string(APPEND sympost_missing "\n  ${package} (on Debian: ${debian_name})")
  endif()
endmacro()

sympost_find(Eigen3 libeigen3-dev)
if(SYMPOST_BUILD_PROGRAM OR SYMPOST_BUILD_BENCHMARKS OR SYMPOST_BUILD_TESTS)
  sympost_find(xsimd libxsimd-dev)
  sympost_find(Boost libboost-math-dev)
  sympost_find(nlohmann_json nlohmann-json3-dev)
endif()
if(SYMPOST_BUILD_PROGRAM)
  sympost_find(CLI11 libcli11-dev)
endif()
if(SYMPOST_BUILD_PROGRAM OR SYMPOST_BUILD_BENCHMARKS)
  sympost_find(fmt libfmt-dev)
endif()
if(SYMPOST_BUILD_PROGRAM OR SYMPOST_BUILD_TESTS)
  sympost_find(xtensor libxtensor-dev)
endif()
if(SYMPOST_BUILD_TESTS)
  sympost_find(Catch2 catch2)
  sympost_find(rapidcheck librapidcheck-dev)
endif()

if(sympost_missing)
  message(FATAL_ERROR "sympost needs these packages:${sympost_missing}\n"
                      "Install them, or add their location to CMAKE_PREFIX_PATH.")
endif()
if(Eigen3_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "sympost needs Eigen 3.4 or later, but found ${Eigen3_VERSION}.")
endif()

include(${CMAKE_CURRENT_LIST_DIR}/Optional.cmake)
if((SYMPOST_BUILD_PROGRAM OR SYMPOST_BUILD_BENCHMARKS OR SYMPOST_BUILD_TESTS)
   AND xsimd_VERSION VERSION_LESS sympost_least_xsimd)
  message(FATAL_ERROR "sympost needs xsimd ${sympost_least_xsimd} or later, but found "
                      "${xsimd_VERSION}. Set xsimd_DIR to a newer one, such as conda-forge's.")
endif()
if(SYMPOST_USE_OPENMP AND NOT OpenMP_CXX_FOUND)
  message(NOTICE "sympost: this compiler has no OpenMP, so fits will use one thread.")
endif()
