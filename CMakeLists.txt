cmake_minimum_required(VERSION 3.25)
project(parshall VERSION 0.1.0 LANGUAGES CXX)

option(PARSHALL_TESTS "Build the C++ tests, examples and benchmarks" OFF)
option(PARSHALL_UNITY "Compile many files as one unit: quicker from nothing, slower to rebuild" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# pyproject.toml names it too.
set(PARSHALL_ARROW_VERSION 27)
if(SKBUILD)
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module Development.SABIModule)
  include(cmake/PrivateArrow.cmake)
  copy_arrow("${PROJECT_BINARY_DIR}/arrow")
  set(PARSHALL_PYARROW_DIR "${PROJECT_BINARY_DIR}/arrow")
endif()
find_package(Threads REQUIRED)
find_package(Iconv REQUIRED)
set(system_libraries Threads::Threads Iconv::Iconv ${CMAKE_DL_LIBS})
include(cmake/ParshallArrow.cmake)

add_library(parshall_options INTERFACE)
# Fused multiply-add would round, and char compare, differently from one processor to the next.
target_compile_options(parshall_options INTERFACE
  -ffp-contract=off -fsigned-char -Wall -Wextra -Wno-missing-field-initializers
  # GCC 12 reports these falsely inside std::string and std::optional.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized>
  # In a unity build GCC takes each source for a header.
  $<$<AND:$<CXX_COMPILER_ID:GNU>,$<BOOL:${PARSHALL_UNITY}>>:-Wno-subobject-linkage>)

# The tests link these objects, and so reach what the shared library hides.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/parshall/*.cc)
add_library(parshall_objects OBJECT ${sources})
# With PARSHALL_UNITY each layer is one unit, which reads Arrow's headers once.
set_target_properties(parshall_objects PROPERTIES UNITY_BUILD ${PARSHALL_UNITY} UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS sources)
  string(REGEX REPLACE ".*/src/parshall/([^/]+)/.*" "\\1" group "${source}")
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()
# benchmarks/ links the library with one of these replaced, so each needs an object of its own.
set_source_files_properties(src/parshall/base/json_scanner.cc src/parshall/source/parquet/snappy.cc
  src/parshall/expr/pattern/automaton.cc src/parshall/expr/pattern/ascii_automaton.cc
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(parshall_objects PUBLIC src)
target_link_libraries(parshall_objects
  PUBLIC parshall::arrow parshall_options ${system_libraries})

add_library(parshall SHARED $<TARGET_OBJECTS:parshall_objects>)
add_library(parshall::parshall ALIAS parshall)
target_compile_features(parshall PUBLIC cxx_std_20)
target_link_libraries(parshall PUBLIC parshall::arrow PRIVATE ${system_libraries})
target_sources(parshall PUBLIC FILE_SET HEADERS BASE_DIRS src FILES
  src/parshall/accumulate/tally.h
  src/parshall/aggregate/buffer_bytes.h
  src/parshall/aggregate/buffer_columns.h
  src/parshall/aggregate/plugin.h
  src/parshall/aggregate/udaf.h
  src/parshall/base/arrow_fwd.h
  src/parshall/base/error.h
  src/parshall/base/export.h
  src/parshall/base/running_task.h
  src/parshall/base/value.h
  src/parshall/check/anomaly.h
  src/parshall/check/catalogue.h
  src/parshall/check/check.h
  src/parshall/check/drift.h
  src/parshall/check/order.h
  src/parshall/check/report.h
  src/parshall/check/runner.h
  src/parshall/check/same_rows.h
  src/parshall/check/sql.h
  src/parshall/check/suite.h
  src/parshall/frame/column.h
  src/parshall/frame/frame.h
  src/parshall/frame/session.h
  src/parshall/frame/udf.h
  src/parshall/monitor/profile.h
  src/parshall/monitor/state.h
  src/parshall/parshall.h
  src/parshall/run/accumulator.h
  src/parshall/run/options.h
  src/parshall/run/partition_keyed.h
  src/parshall/source/data.h
  src/parshall/split/split.h
  src/parshall/types/typed_column.h)

if(APPLE)
  set(origin @loader_path)
else()
  set(origin $ORIGIN)
endif()
if(SKBUILD)
  set(prefix parshall/)
  set(installed_arrow lib/arrow)
  set(CMAKE_INSTALL_MESSAGE NEVER)
  install(DIRECTORY "${PARSHALL_PYARROW_DIR}/" DESTINATION ${prefix}${installed_arrow})
  set_target_properties(parshall PROPERTIES INSTALL_RPATH "${origin}/arrow")
  add_subdirectory(python/binding)
else()
  set(installed_arrow "${PARSHALL_PYARROW_DIR}")
  # CMake leaves out link paths inside the source tree, where a virtual environment often lies.
  set_target_properties(parshall PROPERTIES
    INSTALL_RPATH "${installed_arrow}" INSTALL_RPATH_USE_LINK_PATH ON)
endif()

include(CMakePackageConfigHelpers)
set(config_dir ${prefix}lib/cmake/parshall)
configure_package_config_file(cmake/parshallConfig.cmake.in parshallConfig.cmake
  INSTALL_DESTINATION lib/cmake/parshall)
write_basic_package_version_file(parshallConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS parshall EXPORT parshallTargets
  LIBRARY DESTINATION ${prefix}lib FILE_SET HEADERS DESTINATION ${prefix}include)
install(EXPORT parshallTargets NAMESPACE parshall:: DESTINATION ${config_dir})
install(FILES cmake/ParshallArrow.cmake "${PROJECT_BINARY_DIR}/parshallConfig.cmake"
  "${PROJECT_BINARY_DIR}/parshallConfigVersion.cmake" DESTINATION ${config_dir})

if(PARSHALL_TESTS)
  add_subdirectory(tests/cpp)
  add_subdirectory(benchmarks)
endif()
