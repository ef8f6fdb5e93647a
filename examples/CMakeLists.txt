file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
if(SYMPOST_BUILD_PROGRAM AND sources)
  sympost_add_program(sympost-program SOURCES ${sources} LIBRARIES CLI11::CLI11 fmt::fmt)
  set_target_properties(sympost-program PROPERTIES
    OUTPUT_NAME sympost RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()

# Each library example is a program of its own, and a test.
if(SYMPOST_BUILD_TESTS)
  file(GLOB sources CONFIGURE_DEPENDS library/*.cpp)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    sympost_add_program(example-${name} SOURCES ${source} QUICK_BUILD)
    sympost_add_test(example-${name} example-${name})
  endforeach()
endif()
