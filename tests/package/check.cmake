# Builds and runs the project in this folder from nothing, reaching sympost by way of WAY.

set(work ${BUILD}/tests/package/${WAY})
file(REMOVE_RECURSE ${work})
string(REPLACE "|" ";" prefixes "${PREFIXES}")

if(WAY STREQUAL find_package)
  # Moving the installed tree shows that it holds no absolute path, as an archive must not.
  execute_process(COMMAND_ERROR_IS_FATAL ANY
    COMMAND ${CMAKE_COMMAND} --install ${BUILD} --component library --prefix ${work}/installed)
  file(RENAME ${work}/installed ${work}/moved)
  list(PREPEND prefixes ${work}/moved)
endif()

execute_process(COMMAND_ERROR_IS_FATAL ANY
  COMMAND ${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR} -B ${work}/build -G ${GENERATOR}
          -DCMAKE_CXX_COMPILER=${COMPILER} "-DCMAKE_PREFIX_PATH=${prefixes}" -DCMAKE_BUILD_TYPE=
          -DWAY=${WAY} -DCHECKOUT=${SOURCE})
execute_process(COMMAND ${CMAKE_COMMAND} --build ${work}/build COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${work}/build/app COMMAND_ERROR_IS_FATAL ANY)
