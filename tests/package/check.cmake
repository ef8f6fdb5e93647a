# Builds and runs a user's project from nothing, reaching sympost by way of WAY. Under
# `compiled` and `portable`, the project and sympost::compiled have different instruction sets.

set(work ${BUILD}/tests/package/${WAY})
file(REMOVE_RECURSE ${work})
string(REPLACE "|" ";" prefixes "${PREFIXES}")

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

set(project ${CMAKE_CURRENT_LIST_DIR})
set(options "")
if(WAY MATCHES "find_package|add_subdirectory") # Eigen is all that these have
  foreach(package IN ITEMS xsimd xtensor Boost nlohmann_json)
    list(APPEND options -DCMAKE_DISABLE_FIND_PACKAGE_${package}=ON)
  endforeach()
endif()
if(COMPILER_ID STREQUAL GNU) # quicker if it seldom collects garbage
  list(APPEND options -DCMAKE_CXX_FLAGS=--param=ggc-min-heapsize=2000000)
endif()
set(flags "")
if(WAY MATCHES "compiled|portable" AND NOT NATIVE)
  list(APPEND flags -march=native)
endif()
if(SANITIZE)
  list(APPEND flags -fsanitize=${SANITIZE})
endif()

if(WAY MATCHES "find_package|compiled")
  # Moving the installed tree shows that it holds no absolute path.
  run(${CMAKE_COMMAND} --install ${BUILD} --component library --prefix ${work}/installed)
  if(WAY STREQUAL compiled)
    run(${CMAKE_COMMAND} --install ${BUILD} --component compiled --prefix ${work}/installed)
  endif()
  file(RENAME ${work}/installed ${work}/moved)
  list(PREPEND prefixes ${work}/moved)
elseif(WAY STREQUAL archive)
  run(${CMAKE_CPACK_COMMAND} --config ${BUILD}/CPackConfig.cmake -B ${work}
      -D CPACK_PACKAGE_FILE_NAME=archive)
  file(ARCHIVE_EXTRACT INPUT ${work}/archive.tar.gz DESTINATION ${work})
  list(PREPEND prefixes ${work}/archive)
  set(project ${SOURCE}/examples/project) # a whole fit
elseif(WAY STREQUAL FetchContent)
  file(COPY ${SOURCE}/CMakeLists.txt ${SOURCE}/cmake ${SOURCE}/include DESTINATION ${work}/origin)
  set(SOURCE ${work}/origin)
  run(git init --quiet --initial-branch=main ${SOURCE})
  run(git -C ${SOURCE} add .)
  run(git -C ${SOURCE} -c user.name=test -c user.email= -c commit.gpgsign=false commit -qm Test)
endif()

execute_process(COMMAND_ERROR_IS_FATAL ANY
  COMMAND ${CMAKE_COMMAND} -S ${project} -B ${work}/build -G ${GENERATOR} --no-warn-unused-cli
          -DCMAKE_CXX_COMPILER=${COMPILER} "-DCMAKE_PREFIX_PATH=${prefixes}" -DCMAKE_BUILD_TYPE=
          -DWAY=${WAY} -DCHECKOUT=${SOURCE} "-DAPP_FLAGS=${flags}" ${options})
run(${CMAKE_COMMAND} --build ${work}/build --parallel 1)
run(${work}/build/app)
if(WAY MATCHES "compiled|portable" AND NOT NATIVE) # and with the library for the oldest processors
  run(${CMAKE_COMMAND} -E env GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2 ${work}/build/app)
endif()
