# Reads lists of literal strings out of the meson.build files, so that CMake keeps none of its own.
# tests/build/test_cmake.py checks that both builds compile the same files with the same flags.

# meson_text(OUT FOLDER): FOLDER/meson.build without its comments. Square brackets become round
# ones, since CMake's lists give them a meaning.
function(meson_text out folder)
  set(path ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/meson.build)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  string(REGEX REPLACE "#[^\n]*" "" text "\n${text}")
  string(REPLACE "[" "(" text "${text}")
  string(REPLACE "]" ")" text "${text}")
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

function(quoted_strings out text)
  string(REGEX MATCHALL "'[^']*'" strings "${text}")
  string(REPLACE "'" "" strings "${strings}")
  set(${out} ${strings} PARENT_SCOPE)
endfunction()

# meson_strings(OUT FOLDER PATTERN): the quoted strings in every match of the pattern.
function(meson_strings out folder pattern)
  meson_text(text ${folder})
  string(REGEX MATCHALL "${pattern}" matches "${text}")
  if(NOT matches)
    message(FATAL_ERROR "topkp: nothing in ${folder}/meson.build matches ${pattern}")
  endif()
  quoted_strings(strings "${matches}")
  set(${out} ${strings} PARENT_SCOPE)
endfunction()

# meson_list(OUT FOLDER NAME): the strings of `NAME = [...]` or `NAME = files(...)`.
function(meson_list out folder name)
  meson_strings(strings ${folder} "\n${name} = [a-z]*\\([^)]*")
  set(${out} ${strings} PARENT_SCOPE)
endfunction()

# meson_sources(OUT FOLDER): every C file that the folder's meson.build names.
function(meson_sources out folder)
  meson_strings(sources ${folder} "'[A-Za-z0-9_./]+\\.c'")
  list(TRANSFORM sources PREPEND ${folder}/)
  set(${out} ${sources} PARENT_SCOPE)
endfunction()
