find_package(GTest REQUIRED)

file(GLOB test_sources CONFIGURE_DEPENDS *.cc)
add_executable(parshall_tests ${test_sources})
# They compile in half the time, and the code under test is optimised all the same.
target_compile_options(parshall_tests PRIVATE -O0)
set_target_properties(parshall_tests PROPERTIES
  UNITY_BUILD ${PARSHALL_UNITY} UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(parshall_tests PRIVATE parshall_objects GTest::gtest_main)

# For the linters, tests and benchmarks; tests/python/test_install.py builds them as a user would.
link_libraries(parshall_options)
add_subdirectory("${PROJECT_SOURCE_DIR}/examples/cpp" "${PROJECT_BINARY_DIR}/examples")

add_executable(udf_accumulator "${PROJECT_SOURCE_DIR}/benchmarks/udf_accumulator.cc")
target_link_libraries(udf_accumulator PRIVATE parshall)
