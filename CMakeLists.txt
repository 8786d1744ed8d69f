# The library for CMake projects: add_subdirectory and FetchContent give topkp::topkp. Meson builds
# everything else, and its files hold the only lists of sources, kernels and flags.
cmake_minimum_required(VERSION 3.18...4.0)
include(cmake/read_meson.cmake)

meson_strings(version . "\n  version: [^\n]*")
project(topkp VERSION ${version} LANGUAGES C)
if(MSVC OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  message(FATAL_ERROR "topkp needs gcc or clang, and a 64-bit system")
endif()

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)
option(TOPKP_INSTALL "Install topkp's libraries, headers and CMake package" ${top_level})
option(TOPKP_THREADS "Batches on several threads, if pthreadpool is found" ON)
option(TOPKP_PROFILE "topkp::profile, which reads tuned profiles; needs Jansson" OFF)

include(GNUInstallDirs)
include(cmake/sleef.cmake)
include(cmake/kernels.cmake)

# topkp_library(TARGET NAME FOLDER HEADER): topkp::NAME, from the sources of FOLDER/meson.build.
function(topkp_library target name folder header)
  meson_sources(sources ${folder})
  add_library(${target} ${sources})
  add_library(topkp::${name} ALIAS ${target})
  topkp_compile_as_library(${target})
  get_filename_component(header_folder ${PROJECT_SOURCE_DIR}/${header} DIRECTORY)
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${header_folder}>)
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name} VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  if(TOPKP_INSTALL)
    install(TARGETS ${target} EXPORT topkp INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install(FILES ${header} TYPE INCLUDE)
  endif()
endfunction()

topkp_library(topkp topkp src/core include/topkp.h)
target_sources(topkp PRIVATE ${kernel_objects})
target_link_libraries(topkp PRIVATE ${sleef_library} m)

set(threads 0)
if(TOPKP_THREADS)
  find_path(PTHREADPOOL_INCLUDE_DIR pthreadpool.h)
  find_library(PTHREADPOOL_LIBRARY pthreadpool)
  if(PTHREADPOOL_INCLUDE_DIR AND PTHREADPOOL_LIBRARY)
    set(threads 1)
    target_include_directories(topkp SYSTEM PRIVATE ${PTHREADPOOL_INCLUDE_DIR})
    target_link_libraries(topkp PRIVATE ${PTHREADPOOL_LIBRARY} -pthread)
  else()
    message(STATUS "topkp: threads are off, because pthreadpool was not found")
  endif()
endif()
target_compile_definitions(topkp PRIVATE
  _POSIX_C_SOURCE=200809L TKP_VERSION="${PROJECT_VERSION}" TKP_THREADS=${threads})

if(TOPKP_PROFILE)
  find_path(JANSSON_INCLUDE_DIR jansson.h REQUIRED)
  find_library(JANSSON_LIBRARY jansson REQUIRED)
  topkp_library(topkp-profile profile src/profile include/topkp_profile.h)
  target_include_directories(topkp-profile SYSTEM PRIVATE ${JANSSON_INCLUDE_DIR})
  target_link_libraries(topkp-profile PUBLIC topkp PRIVATE ${JANSSON_LIBRARY} m)
endif()

# The parent has llama.cpp, through add_subdirectory or find_package.
if(TARGET llama)
  topkp_library(topkp-llama llama integrations/llama.cpp integrations/llama.cpp/topkp_llama.h)
  target_link_libraries(topkp-llama PUBLIC topkp llama PRIVATE m)
endif()

if(TOPKP_INSTALL)
  set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/topkp)
  set(VERSION ${PROJECT_VERSION})
  configure_file(cmake/topkpConfigVersion.cmake.in topkpConfigVersion.cmake @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/topkpConfigVersion.cmake DESTINATION ${package_folder})
  install(EXPORT topkp NAMESPACE topkp:: FILE topkpConfig.cmake DESTINATION ${package_folder})
endif()
