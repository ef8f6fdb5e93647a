# Compiling for this machine's processor.
#   sympost_native                    the flag, if SYMPOST_NATIVE asks for it
#   sympost_check_processor(TARGET)   has TARGET say so, when it starts, if the processor lacks an
#                                     extension that the flag brought in

include(CheckCXXCompilerFlag)
set(sympost_native "")
set(sympost_extensions "")
if(SYMPOST_NATIVE)
  check_cxx_compiler_flag(-march=native SYMPOST_HAS_MARCH_NATIVE)
endif()
if(SYMPOST_NATIVE AND SYMPOST_HAS_MARCH_NATIVE)
  set(sympost_native -march=native)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -march=native -dM -E -x c++ /dev/null
    OUTPUT_VARIABLE sympost_macros)
  # Those of x86 that a compiler or xsimd may use for our code.
  foreach(extension IN ITEMS sse3 ssse3 sse4.1 sse4.2 sse4a popcnt avx avx2 fma fma4 bmi bmi2 gfni
      avx512f avx512vl avx512bw avx512dq avx512cd avx512ifma avx512vbmi avx512vbmi2 avx512vnni
      avx512bitalg avx512vpopcntdq avx512fp16)
    string(TOUPPER "__${extension}__" pattern) # its dot matches the macro's underscore
    if(sympost_macros MATCHES "${pattern}")
      string(APPEND sympost_extensions "NEED(\"${extension}\")")
    endif()
  endforeach()
endif()

function(sympost_check_processor target)
  if(sympost_extensions)
    target_sources(${target} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/processor_check.cpp)
    target_compile_definitions(${target} PRIVATE "SYMPOST_EXTENSIONS=${sympost_extensions}"
      $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:SYMPOST_PROGRAM>)
  endif()
endfunction()
