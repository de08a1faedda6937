cmake_minimum_required(VERSION 3.25)
project(check_file LANGUAGES CXX)

find_package(parshall REQUIRED)

add_executable(check_file check_file.cc)
target_link_libraries(check_file PRIVATE parshall::parshall)
