link_libraries(parshall_options)

add_executable(udf_accumulator udf_accumulator.cc)
target_link_libraries(udf_accumulator PRIVATE parshall)

# For replacements.py: one program as it is, and again with a source file of the library replaced.
add_library(timed_run OBJECT EXCLUDE_FROM_ALL replacements/timed_run.cc)
target_link_libraries(timed_run PUBLIC parshall_objects)
add_executable(own EXCLUDE_FROM_ALL)
target_link_libraries(own PRIVATE timed_run parshall_objects)
add_custom_target(replacements DEPENDS own)

function(add_replacement name replaced)
  add_executable(${name} EXCLUDE_FROM_ALL replacements/${name}.cc
    "$<FILTER:$<TARGET_OBJECTS:parshall_objects>,EXCLUDE,/${replaced}>")
  target_link_libraries(${name} PRIVATE timed_run ${ARGN})
  add_dependencies(replacements ${name})
endfunction()

add_replacement(arrow_snappy source/parquet/snappy.cc)
add_replacement(arrow_re2 expr/pattern/automaton.cc)
add_replacement(table_alone expr/pattern/ascii_automaton.cc)

# A folder with simdjson.h and simdjson.cpp.
if(PARSHALL_SIMDJSON_DIR)
  add_library(simdjson_library STATIC EXCLUDE_FROM_ALL "${PARSHALL_SIMDJSON_DIR}/simdjson.cpp")
  set_target_properties(simdjson_library PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_include_directories(simdjson_library SYSTEM PUBLIC "${PARSHALL_SIMDJSON_DIR}")
  # The On-Demand API chooses its instructions as it is compiled.
  target_compile_options(simdjson_library PUBLIC -march=native PRIVATE -w)
  add_replacement(simdjson base/json_scanner.cc simdjson_library)
endif()
