# The tests of the parts that know no data are one program and the rest another, so that the library
# is compiled as seldom as can be. Each folder is a test.
set(parts core evolution formula gaussian_process grammar mcmc nn vae)
file(GLOB whole CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
list(TRANSFORM whole REPLACE "/.*" "")
list(REMOVE_DUPLICATES whole)
list(REMOVE_ITEM whole ${parts})
foreach(program IN ITEMS whole parts)
  set(sources)
  foreach(folder IN LISTS ${program})
    file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*_test.cpp)
    list(APPEND sources ${files})
    # Catch2 tags each case with its file's name, so those names are unique.
    list(TRANSFORM files REPLACE ".*/(.*)\\.cpp" "[#\\1]")
    list(JOIN files "," tags)
    sympost_add_test(${folder} test-${program} --filenames-as-tags ${tags})
  endforeach()
  sympost_add_program(test-${program} SOURCES ${sources}
    LIBRARIES Catch2::Catch2WithMain rapidcheck UNITY QUICK_BUILD)
  target_include_directories(test-${program} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(test-${program} PRIVATE SYMPOST_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
endforeach()
target_link_libraries(test-whole PRIVATE sympost::compiled)

# Each library example is a complete program. It joins the tests, for the same reason, as a case that
# runs its main. What it prints must match examples/NAME.txt, so one without that file fails.
find_package(Python3 REQUIRED)
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/library/*.cpp)
set(cases "#include <support/catch.hpp>\n")
foreach(example IN LISTS examples)
  cmake_path(GET example STEM name)
  string(APPEND cases "#define main run_${name}\n#include \"${example}\"\n#undef main\n"
    "TEST_CASE(\"${name}\", \"[example]\") { CHECK(run_${name}() == 0); }\n")
  sympost_add_test(example-${name} ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/examples/check.py
    ${CMAKE_CURRENT_SOURCE_DIR}/examples/${name}.txt $<TARGET_FILE:test-whole> ${name} -o /dev/null)
endforeach()
file(CONFIGURE OUTPUT examples.cpp CONTENT "${cases}")
target_sources(test-whole PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/examples.cpp)

# A script gets the program and the checkout.
if(TARGET sympost-program)
  file(GLOB scripts CONFIGURE_DEPENDS cli/*.sh)
  foreach(script IN LISTS scripts)
    cmake_path(GET script STEM name)
    sympost_add_test(cli-${name} bash ${script} $<TARGET_FILE:sympost-program> ${PROJECT_SOURCE_DIR})
    set_tests_properties(cli-${name} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()

  if(NOT SYMPOST_SANITIZE) # Python would have to load the sanitizers first
    add_custom_target(python-needs ALL DEPENDS sympost-commands)
    sympost_add_test(python bash ${CMAKE_CURRENT_SOURCE_DIR}/python/check.sh ${Python3_EXECUTABLE}
      $<TARGET_FILE:sympost-program> $<TARGET_FILE:sympost-commands>
      ${CMAKE_CURRENT_BINARY_DIR}/python -G ${CMAKE_GENERATOR}
      -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DSYMPOST_WERROR=${SYMPOST_WERROR})
    set_tests_properties(python PROPERTIES SKIP_RETURN_CODE 77 COST 40)
  endif()

  list(JOIN CMAKE_PREFIX_PATH ":" prefixes)
  sympost_add_test(toolchain env CMAKE_PREFIX_PATH=${prefixes}:$ENV{CMAKE_PREFIX_PATH}
    CMAKE_GENERATOR=${CMAKE_GENERATOR} bash ${CMAKE_CURRENT_SOURCE_DIR}/toolchain/check.sh
    ${CMAKE_CXX_COMPILER} $<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>)
endif()

# An outside project uses the library in each of the supported ways.
if(SYMPOST_INSTALL)
  list(JOIN CMAKE_PREFIX_PATH "|" prefixes)
  foreach(way IN ITEMS find_package archive add_subdirectory FetchContent compiled)
    sympost_add_test(package-${way} ${CMAKE_COMMAND}
      -DWAY=${way} -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR}
      -DGENERATOR=${CMAKE_GENERATOR} -DCOMPILER=${CMAKE_CXX_COMPILER}
      -DCOMPILER_ID=${CMAKE_CXX_COMPILER_ID}
      -DPREFIXES=${prefixes} -DNATIVE=${SYMPOST_NATIVE} -DSANITIZE=${SYMPOST_SANITIZE}
      -P ${CMAKE_CURRENT_SOURCE_DIR}/package/check.cmake)
  endforeach()
  # The longest tests start first.
  set_tests_properties(package-archive package-compiled PROPERTIES COST 30)
endif()
