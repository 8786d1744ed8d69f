# Finds SLEEF, or else downloads and builds it. Sets sleef_include_dir and sleef_library, which
# are there once the target topkp_sleef is built.
find_path(SLEEF_INCLUDE_DIR sleef.h)
find_library(SLEEF_LIBRARY sleef)
if(SLEEF_INCLUDE_DIR AND SLEEF_LIBRARY)
  set(sleef_include_dir ${SLEEF_INCLUDE_DIR})
  set(sleef_library ${SLEEF_LIBRARY})
  add_custom_target(topkp_sleef)
  return()
endif()

if(CMAKE_CROSSCOMPILING)
  # SLEEF's build runs programs that it compiles.
  message(FATAL_ERROR "topkp: a cross build needs SLEEF for its target. "
    "Add its prefix to CMAKE_FIND_ROOT_PATH, or set SLEEF_INCLUDE_DIR and SLEEF_LIBRARY.")
endif()

include(ExternalProject)
include(FetchContent)
message(STATUS "topkp: SLEEF was not found, so it is built from source. To save that, install it "
  "(Debian: libsleef-dev; Fedora: sleef-devel; Homebrew and conda-forge: sleef).")

# This release needs only a C compiler; later ones need C++ and download more. SOURCE_SUBDIR names
# no folder, so that FetchContent only downloads.
FetchContent_Declare(sleef
  URL https://github.com/shibatch/sleef/archive/3.6.1.tar.gz
  URL_HASH SHA256=441dcf98c0f22e5d5e553d007f3b93e89eb58e4c66e340da8af5e7f67d1dc24c
  SOURCE_SUBDIR none)
FetchContent_MakeAvailable(sleef)
FetchContent_GetProperties(sleef)

# A project of its own, because the parent's flags could change its bits, and because it has
# targets with names such as "common", which llama.cpp has too.
set(prefix ${PROJECT_BINARY_DIR}/sleef)
set(archive ${prefix}/lib/libsleef.a)
ExternalProject_Add(topkp_sleef
  SOURCE_DIR ${sleef_SOURCE_DIR}
  PREFIX ${prefix}
  CMAKE_ARGS
    -DCMAKE_BUILD_TYPE=Release
    -DCMAKE_C_COMPILER=${CMAKE_C_COMPILER}
    -DCMAKE_C_FLAGS=
    -DCMAKE_INSTALL_PREFIX=${prefix}
    -DCMAKE_INSTALL_LIBDIR=lib
    -DCMAKE_OSX_ARCHITECTURES=${CMAKE_OSX_ARCHITECTURES}
    -DCMAKE_OSX_DEPLOYMENT_TARGET=${CMAKE_OSX_DEPLOYMENT_TARGET}
    -DCMAKE_POSITION_INDEPENDENT_CODE=ON
    -DBUILD_SHARED_LIBS=OFF
    -DSLEEF_BUILD_GNUABI_LIBS=OFF
    -DSLEEF_BUILD_TESTS=OFF
    -DSLEEF_DISABLE_SVE=ON
  BUILD_COMMAND ${CMAKE_COMMAND} --build . --config Release
  # A packager's DESTDIR is not meant for this step.
  INSTALL_COMMAND ${CMAKE_COMMAND} -E env --unset=DESTDIR ${CMAKE_COMMAND} --install . --config Release
  BUILD_BYPRODUCTS ${archive})

set(sleef_include_dir ${prefix}/include)
set(sleef_library
  $<BUILD_INTERFACE:${archive}>
  $<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${CMAKE_INSTALL_LIBDIR}/topkp/libsleef.a>)
if(TOPKP_INSTALL AND NOT BUILD_SHARED_LIBS)
  install(FILES ${archive} DESTINATION ${CMAKE_INSTALL_LIBDIR}/topkp)
endif()
