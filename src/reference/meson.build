reference_deps = [topkp_static_dep, m_dep]
reference_lib = static_library(
  'reference',
  'edit.c',
  'filter.c',
  'judge.c',
  'rank.c',
  'check/cases.c',
  'check/checker.c',
  'check/guard.c',
  'check/operations.c',
  'check/requests.c',
  'check/rows.c',
  'check/settings.c',
  # No fused multiply-adds: a seed must give the same row on every platform.
  c_args: ['-fno-fast-math', '-ffp-contract=off', '-D_DEFAULT_SOURCE'],
  include_directories: private_include,
  dependencies: reference_deps,
)
reference_dep = declare_dependency(
  link_with: reference_lib,
  include_directories: private_include,
  dependencies: reference_deps,
)
