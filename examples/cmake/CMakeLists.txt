cmake_minimum_required(VERSION 3.18)
project(topkp_examples C CXX)

# Three ways to the same target: a checkout, a git URL, or the installed library.
if(TOPKP_CHECKOUT)
  add_subdirectory(${TOPKP_CHECKOUT} topkp)
elseif(TOPKP_URL)
  include(FetchContent)
  FetchContent_Declare(topkp GIT_REPOSITORY ${TOPKP_URL} GIT_TAG ${TOPKP_COMMIT})
  FetchContent_MakeAvailable(topkp)
else()
  find_package(topkp 0.2 REQUIRED)
endif()

add_executable(sampling_loop ../sampling_loop.c)
target_link_libraries(sampling_loop PRIVATE topkp::topkp)

add_executable(serve_request ../serve_request.c)
target_link_libraries(serve_request PRIVATE topkp::topkp)

add_executable(log_probabilities ../log_probabilities.cpp)
target_link_libraries(log_probabilities PRIVATE topkp::topkp)
