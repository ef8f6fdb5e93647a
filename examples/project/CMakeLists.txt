# A project that uses an installed sympost, and compiles the fit in one file alone.
cmake_minimum_required(VERSION 3.21)
project(app LANGUAGES CXX)

find_package(sympost 0.1 REQUIRED)
add_executable(app main.cpp laws.cpp)
target_link_libraries(app PRIVATE sympost::sympost)
