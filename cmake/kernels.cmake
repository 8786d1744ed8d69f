# Builds the kernels once for each instruction set, as src/kernels/meson.build says, and sets
# kernel_objects.
include(CheckCCompilerFlag)
include(CheckSymbolExists)

meson_list(library_args src/kernels library_args)
check_c_compiler_flag(-fno-plt TOPKP_HAS_NO_PLT)
if(TOPKP_HAS_NO_PLT)
  list(APPEND library_args -fno-plt)
endif()

# These options follow the parent's, so its debug build or -ffast-math changes nothing.
function(topkp_compile_as_library target)
  target_compile_options(${target} PRIVATE -O3 ${library_args})
  target_include_directories(${target} PRIVATE include src ${PROJECT_BINARY_DIR})
  target_include_directories(${target} SYSTEM PRIVATE ${sleef_include_dir})
  add_dependencies(${target} topkp_sleef)
  set_target_properties(${target} PROPERTIES
    C_STANDARD 11 C_EXTENSIONS OFF C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON
    UNITY_BUILD OFF)
endfunction()

# The compiler knows its target. CMAKE_SYSTEM_PROCESSOR has many spellings, and on macOS it
# ignores CMAKE_OSX_ARCHITECTURES.
check_symbol_exists(__x86_64__ "" TOPKP_ON_x86_64)
check_symbol_exists(__aarch64__ "" TOPKP_ON_aarch64)
list(LENGTH CMAKE_OSX_ARCHITECTURES architectures)
if(architectures GREATER 1)
  message(FATAL_ERROR "topkp builds for one architecture at a time; join the results with lipo")
endif()
set(isas scalar)
foreach(family x86_64 aarch64)
  if(TOPKP_ON_${family})
    meson_strings(vector_isas src/kernels "'${family}': \\([^)]*")
    list(REMOVE_ITEM vector_isas ${family})
    list(APPEND isas ${vector_isas})
  endif()
endforeach()

meson_list(avx2_flags src/kernels avx2_flags)
meson_list(avx512_flags src/kernels avx512_flags)
list(PREPEND avx512_flags ${avx2_flags})

meson_list(primitives src/kernels primitives)
list(TRANSFORM primitives PREPEND src/kernels/)
meson_sources(common_sources src/kernels)
list(REMOVE_ITEM common_sources ${primitives})

meson_text(text src/kernels)
string(REGEX MATCH "\nkernels = \\(\n(  [^\n]*\n)*" table "${text}")
string(REGEX MATCHALL "\\('[^\n]*" rows "${table}")
set(kernel_list "")
foreach(isa ${isas})
  set(${isa}_sources ${primitives})
endforeach()
foreach(row ${rows})
  quoted_strings(row_isas "${row}")
  list(POP_FRONT row_isas kernel)
  foreach(isa ${isas})
    if(isa IN_LIST row_isas OR row MATCHES "every_isa")
      list(APPEND ${isa}_sources src/kernels/${kernel}.c)
      string(APPEND kernel_list " X(${kernel}, ${isa})")
    endif()
  endforeach()
endforeach()

add_library(topkp_kernels OBJECT ${common_sources})
topkp_compile_as_library(topkp_kernels)
set(kernel_objects $<TARGET_OBJECTS:topkp_kernels>)

set(isa_list "")
foreach(isa ${isas})
  set(target topkp_kernels_${isa})
  add_library(${target} OBJECT ${${isa}_sources})
  topkp_compile_as_library(${target})
  target_compile_options(${target} PRIVATE ${${isa}_flags})
  target_compile_definitions(${target} PRIVATE ISA=${isa} VEC_HEADER="kernels/vec/${isa}.h")
  list(APPEND kernel_objects $<TARGET_OBJECTS:${target}>)
  string(APPEND isa_list " X(${isa})")
endforeach()

file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/kernels/kernel_list.h
  CONTENT "#define ISA_LIST(X)${isa_list}\n#define KERNEL_LIST(X)${kernel_list}\n")
