# A user's project. check.cmake builds it.
cmake_minimum_required(VERSION 3.21)
project(app LANGUAGES CXX)

set(flags_before "${CMAKE_CXX_FLAGS}")

if(WAY STREQUAL find_package)
  find_package(sympost 0.1 REQUIRED)
elseif(WAY STREQUAL add_subdirectory)
  add_subdirectory(${CHECKOUT} sympost)
else()
  include(FetchContent)
  FetchContent_Declare(sympost GIT_REPOSITORY file://${CHECKOUT} GIT_TAG main)
  FetchContent_MakeAvailable(sympost)
endif()

add_executable(app main.cpp second_unit.cpp)
target_link_libraries(app PRIVATE sympost::sympost)

get_target_property(options sympost::sympost INTERFACE_COMPILE_OPTIONS)
if(options OR CMAKE_BUILD_TYPE OR NOT CMAKE_CXX_FLAGS STREQUAL flags_before)
  message(FATAL_ERROR "sympost changed how its user's code is compiled")
endif()
foreach(target IN ITEMS sympost-flags sympost-program sympost-bench test-whole reference)
  if(TARGET ${target})
    message(FATAL_ERROR "sympost added ${target} to its user's project")
  endif()
endforeach()
