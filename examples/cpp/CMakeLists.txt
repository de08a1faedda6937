cmake_minimum_required(VERSION 3.25)
project(parshall_examples LANGUAGES CXX)

if(NOT TARGET parshall::parshall)
  find_package(parshall REQUIRED)
endif()
link_libraries(parshall::parshall)

add_executable(check_file check_file.cc)
add_executable(group_file group_file.cc)
add_library(mean_plugin MODULE mean_plugin.cc)
