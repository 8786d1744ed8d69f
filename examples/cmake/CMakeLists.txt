cmake_minimum_required(VERSION 3.16)
project(topkp_examples C CXX)

find_package(PkgConfig REQUIRED)
pkg_check_modules(topkp REQUIRED IMPORTED_TARGET topkp)

add_executable(sampling_loop ../sampling_loop.c)
target_link_libraries(sampling_loop PRIVATE PkgConfig::topkp)

add_executable(log_probabilities ../log_probabilities.cpp)
target_link_libraries(log_probabilities PRIVATE PkgConfig::topkp)
