# The extension, over the commands that the main build has made. check.sh builds it.
cmake_minimum_required(VERSION 3.21)
project(sympost-python LANGUAGES CXX)

set(CMAKE_UNITY_BUILD ON) # of nanobind's own sources
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

add_library(sympost-commands SHARED IMPORTED)
set_target_properties(sympost-commands PROPERTIES IMPORTED_LOCATION ${COMMANDS})
add_subdirectory(../../examples/python extension)
