# Defines parshall::arrow: Arrow, its compute kernels and Parquet. The installed package uses this
# file too.
#
# With PARSHALL_PYARROW_DIR set it takes the libraries of that pyarrow package, which has no CMake
# files of its own. Otherwise it takes a system Arrow, or failing that the pyarrow of `python3`.
if(TARGET parshall::arrow)
  return()
endif()

if(NOT PARSHALL_PYARROW_DIR AND NOT SKBUILD)
  find_package(Arrow CONFIG QUIET)
  if(Arrow_FOUND)
    find_package(Parquet CONFIG REQUIRED)
    add_library(parshall::arrow INTERFACE IMPORTED)
    target_link_libraries(parshall::arrow INTERFACE Arrow::arrow_shared Parquet::parquet_shared)
    if(Arrow_VERSION VERSION_GREATER_EQUAL 21)
      find_package(ArrowCompute CONFIG REQUIRED)
      target_link_libraries(parshall::arrow INTERFACE ArrowCompute::arrow_compute_shared)
    endif()
    return()
  endif()
endif()

if(NOT PARSHALL_PYARROW_DIR)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  execute_process(
    COMMAND "${Python_EXECUTABLE}" -c "import pyarrow; print(pyarrow.__path__[0])"
    OUTPUT_VARIABLE PARSHALL_PYARROW_DIR OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(NOT PARSHALL_PYARROW_DIR)
    message(FATAL_ERROR "Parshall needs Arrow: install Arrow C++, or `pip install pyarrow`.")
  endif()
endif()

add_library(parshall::arrow INTERFACE IMPORTED)
target_include_directories(parshall::arrow INTERFACE "${PARSHALL_PYARROW_DIR}/include")
set(_parshall_names arrow parquet)
# The kernels have had a library of their own since Arrow 21.
if(EXISTS "${PARSHALL_PYARROW_DIR}/include/arrow/compute/initialize.h")
  list(APPEND _parshall_names arrow_compute)
endif()
foreach(_parshall_name IN LISTS _parshall_names)
  file(GLOB _parshall_library
    "${PARSHALL_PYARROW_DIR}/lib${_parshall_name}.so.*"
    "${PARSHALL_PYARROW_DIR}/lib${_parshall_name}.*.dylib")
  if(NOT _parshall_library)
    message(FATAL_ERROR "There is no lib${_parshall_name} in ${PARSHALL_PYARROW_DIR}.")
  endif()
  list(GET _parshall_library 0 _parshall_library)
  target_link_libraries(parshall::arrow INTERFACE "${_parshall_library}")
  if(_parshall_name STREQUAL "arrow")
    # pyarrow's manylinux2014 wheels have the std::string of before C++11, and lack this name.
    file(STRINGS "${_parshall_library}" _parshall_new_strings LIMIT_COUNT 1
      REGEX "^_ZNK5arrow6Status8ToString")
    if(_parshall_new_strings AND NOT APPLE AND NOT _parshall_new_strings MATCHES "cxx11")
      target_compile_definitions(parshall::arrow INTERFACE _GLIBCXX_USE_CXX11_ABI=0)
    endif()
  endif()
endforeach()
