find_package(GTest REQUIRED)

file(GLOB test_sources CONFIGURE_DEPENDS *.cc)
add_executable(parshall_tests ${test_sources})
# They compile in half the time, and the code under test is optimised all the same.
target_compile_options(parshall_tests PRIVATE -O0)
target_link_libraries(parshall_tests PRIVATE parshall_objects GTest::gtest_main)

# Built here so that the linters see it; tests/python/test_install.py builds it as a user would.
add_executable(parshall_example "${PROJECT_SOURCE_DIR}/examples/cpp/check_file.cc")
target_link_libraries(parshall_example PRIVATE parshall parshall_options)
