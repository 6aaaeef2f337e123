# llama.cpp's library, optimised for this processor, under the smallest program that times it.
cmake_minimum_required(VERSION 3.14)
project(reference C CXX)

set(CMAKE_BUILD_TYPE Release)
set(BUILD_SHARED_LIBS OFF)
set(GGML_NATIVE ON)
add_subdirectory(${LLAMA_SOURCE} llama EXCLUDE_FROM_ALL)

add_executable(reference reference.cpp)
target_link_libraries(reference llama)
