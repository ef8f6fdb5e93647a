include(CMakePackageConfigHelpers)

set(sympost_config_dir ${CMAKE_INSTALL_DATADIR}/cmake/sympost)
write_basic_package_version_file(sympostConfigVersion.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)

install(TARGETS sympost EXPORT sympostTargets)
install(DIRECTORY include/sympost TYPE INCLUDE COMPONENT library)
install(EXPORT sympostTargets NAMESPACE sympost:: DESTINATION ${sympost_config_dir}
  COMPONENT library)
install(FILES cmake/sympostConfig.cmake ${PROJECT_BINARY_DIR}/sympostConfigVersion.cmake
  DESTINATION ${sympost_config_dir} COMPONENT library)
if(TARGET sympost-program)
  install(TARGETS sympost-program COMPONENT program)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/\\\\.git/" "${PROJECT_SOURCE_DIR}/build[^/]*/" "/\\\\.venv/")
  include(CPack)
endif()
