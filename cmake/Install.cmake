include(CMakePackageConfigHelpers)

set(sympost_config_dir ${CMAKE_INSTALL_DATADIR}/cmake/sympost)
write_basic_package_version_file(sympostConfigVersion.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
set(sympost_library_name ${CMAKE_SHARED_LIBRARY_PREFIX}sympost${CMAKE_SHARED_LIBRARY_SUFFIX})
configure_package_config_file(cmake/sympostConfig.cmake.in sympostConfig.cmake
  INSTALL_DESTINATION ${sympost_config_dir} PATH_VARS CMAKE_INSTALL_LIBDIR NO_SET_AND_CHECK_MACRO)

install(TARGETS sympost EXPORT sympostTargets)
install(DIRECTORY include/sympost TYPE INCLUDE COMPONENT library)
install(EXPORT sympostTargets NAMESPACE sympost:: DESTINATION ${sympost_config_dir}
  COMPONENT library)
install(FILES cmake/Optional.cmake
  ${PROJECT_BINARY_DIR}/sympostConfig.cmake ${PROJECT_BINARY_DIR}/sympostConfigVersion.cmake
  DESTINATION ${sympost_config_dir} COMPONENT library)
if(TARGET sympost-compiled) # optional, so that the headers can be installed without a build
  install(TARGETS sympost-compiled EXPORT sympostCompiled LIBRARY COMPONENT compiled OPTIONAL)
  sympost_install_twin(sympost-compiled ${CMAKE_INSTALL_LIBDIR} COMPONENT compiled OPTIONAL)
  install(EXPORT sympostCompiled NAMESPACE sympost:: DESTINATION ${sympost_config_dir}
    COMPONENT compiled)
endif()
if(TARGET sympost-program)
  install(TARGETS sympost-program COMPONENT program)
  if(sympost_dispatch)
    set(sympost_private_dir ${CMAKE_INSTALL_LIBDIR}/sympost)
    install(TARGETS sympost-commands LIBRARY DESTINATION ${sympost_private_dir} COMPONENT program)
    sympost_install_twin(sympost-commands ${sympost_private_dir} COMPONENT program)
    file(RELATIVE_PATH sympost_way ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/sympost)
    set_property(TARGET sympost-program APPEND PROPERTY INSTALL_RPATH $ORIGIN/${sympost_way})
  endif()
endif()
if(sympost_native)
  install(CODE [[message(NOTICE "sympost: this build has SYMPOST_NATIVE, so other processors may "
    "refuse it. A build folder without that option serves them all.")]] COMPONENT compiled)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/\\\\.git/" "${PROJECT_SOURCE_DIR}/build[^/]*/" "/\\\\.venv/")
  include(CPack)
endif()
