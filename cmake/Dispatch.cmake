# Choosing the instruction set at run time. Two of them cannot share a library, since their inline
# functions have the same names. So a shared library is compiled twice, and glibc's loader takes the
# twin in the folder glibc-hwcaps/x86-64-v3 beside it if the processor has AVX2 and FMA.
#   sympost_dispatch   whether libraries get such a twin

include(CheckCXXCompilerFlag)
include(CheckCXXSourceCompiles)
set(sympost_level x86-64-v3)
set(sympost_dispatch OFF)
if(SYMPOST_DISPATCH AND NOT sympost_native)
  check_cxx_compiler_flag(-march=${sympost_level} SYMPOST_HAS_MARCH_LEVEL)
  check_cxx_source_compiles([[
    #include <climits>
    #if !defined(__x86_64__) || !defined(__GLIBC__) || defined(__AVX2__)
    #error
    #endif
    int main() {}]] SYMPOST_GAINS_BY_DISPATCH)
  if(SYMPOST_HAS_MARCH_LEVEL AND SYMPOST_GAINS_BY_DISPATCH)
    set(sympost_dispatch ON)
  endif()
endif()

# sympost_add_twin_objects(OBJECTS dependency...) compiles an object library again, as OBJECTS-avx2.
function(sympost_add_twin_objects objects)
  if(NOT sympost_dispatch)
    return()
  endif()
  set(twin ${objects}-avx2)
  add_library(${twin} OBJECT EXCLUDE_FROM_ALL $<TARGET_PROPERTY:${objects},SOURCES>)
  set_target_properties(${twin} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden CXX_EXTENSIONS OFF)
  target_link_libraries(${twin} PRIVATE sympost::sympost ${ARGN})
  target_include_directories(${twin} PRIVATE $<TARGET_PROPERTY:${objects},INCLUDE_DIRECTORIES>)
  target_compile_definitions(${twin} PRIVATE $<TARGET_PROPERTY:${objects},COMPILE_DEFINITIONS>)
  target_compile_options(${twin} PRIVATE
    $<TARGET_PROPERTY:${objects},COMPILE_OPTIONS> -march=${sympost_level})
endfunction()

# sympost_add_twin_library(LIBRARY objects...) links LIBRARY-avx2 from the twins of those objects.
# It is built whenever LIBRARY is, whose properties and links must be complete.
function(sympost_add_twin_library library)
  if(NOT sympost_dispatch)
    return()
  endif()
  set(twin ${library}-avx2)
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_OBJECTS:\\0-avx2>" OUTPUT_VARIABLE objects)
  add_library(${twin} SHARED ${objects})
  foreach(property IN ITEMS
      OUTPUT_NAME VERSION SOVERSION LINKER_LANGUAGE LINK_LIBRARIES EXCLUDE_FROM_ALL)
    get_property(value TARGET ${library} PROPERTY ${property})
    set_property(TARGET ${twin} PROPERTY ${property} ${value})
  endforeach()
  set_target_properties(${twin} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:${library}>/glibc-hwcaps/${sympost_level})
  add_dependencies(${library} ${twin})
endfunction()

# sympost_install_twin(LIBRARY FOLDER option...), where FOLDER is that of LIBRARY.
function(sympost_install_twin library folder)
  if(sympost_dispatch)
    install(TARGETS ${library}-avx2
      LIBRARY DESTINATION ${folder}/glibc-hwcaps/${sympost_level} NAMELINK_SKIP ${ARGN})
  endif()
endfunction()
