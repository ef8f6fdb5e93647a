# The Python package's extension, over the target sympost-commands.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir COMMAND_ERROR_IS_FATAL ANY
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS core.cpp)
target_compile_features(_core PRIVATE cxx_std_20)
target_compile_options(_core PRIVATE -Wall -Wextra -Wshadow $<$<BOOL:${SYMPOST_WERROR}>:-Werror>)
target_include_directories(_core PRIVATE .. ../../include)
target_link_libraries(_core PRIVATE sympost-commands)

if(SKBUILD)
  set_target_properties(_core PROPERTIES INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
  install(TARGETS _core sympost-commands LIBRARY DESTINATION sympost COMPONENT python)
  sympost_install_twin(sympost-commands sympost COMPONENT python)
endif()
