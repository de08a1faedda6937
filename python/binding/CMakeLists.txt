find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS
  accumulators.cc arrays.cc checks.cc convert.cc frames.cc functions.cc module.cc streams.cc
  combiner.cc reduce_rows.cc remote_checks.cc reports.cc user_code.cc)
target_link_libraries(_core PRIVATE parshall parshall_options)
set_target_properties(_core PROPERTIES INSTALL_RPATH "${origin}/lib;${origin}/../pyarrow")
install(TARGETS _core LIBRARY DESTINATION parshall)
