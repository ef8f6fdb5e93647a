# Finds the packages that only some headers include, for this build and for an installed package.
#   sympost_found_targets  the targets of those that were found
#   sympost_can_fit        whether the headers of a fit have theirs

set(sympost_least_xsimd 8.1)
find_package(xsimd QUIET)
find_package(Boost QUIET)
find_package(nlohmann_json QUIET)
set(sympost_can_fit OFF)
if(xsimd_FOUND AND xsimd_VERSION VERSION_GREATER_EQUAL sympost_least_xsimd
   AND Boost_FOUND AND nlohmann_json_FOUND)
  set(sympost_can_fit ON)
elseif(NOT sympost_FIND_QUIETLY)
  message(STATUS "sympost: the headers of a fit need xsimd ${sympost_least_xsimd} or later, "
                 "Boost.Math and nlohmann_json, which were not all found. "
                 "The samplers and networks need only Eigen.")
endif()
find_package(xtensor QUIET)

set(sympost_found_targets "")
foreach(sympost_target IN ITEMS xsimd xtensor Boost::headers nlohmann_json::nlohmann_json)
  if(TARGET ${sympost_target})
    list(APPEND sympost_found_targets ${sympost_target})
  endif()
endforeach()

if(SYMPOST_USE_OPENMP OR NOT DEFINED SYMPOST_USE_OPENMP)
  find_package(OpenMP QUIET COMPONENTS CXX)
  if(OpenMP_CXX_FOUND)
    list(APPEND sympost_found_targets OpenMP::OpenMP_CXX)
  endif()
endif()
