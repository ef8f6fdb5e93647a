# Defines sympost::sympost. Set SYMPOST_USE_OPENMP to OFF first to keep OpenMP out.

include(CMakeFindDependencyMacro)
find_dependency(Eigen3)
find_dependency(xsimd)
find_dependency(xtensor)
find_dependency(Boost)
find_dependency(nlohmann_json)

if(NOT TARGET sympost::sympost)
  include(${CMAKE_CURRENT_LIST_DIR}/sympostTargets.cmake)
  if(SYMPOST_USE_OPENMP OR NOT DEFINED SYMPOST_USE_OPENMP)
    find_package(OpenMP QUIET COMPONENTS CXX)
    if(OpenMP_CXX_FOUND)
      target_link_libraries(sympost::sympost INTERFACE OpenMP::OpenMP_CXX)
    endif()
  endif()
endif()
