reference_lib = static_library(
  'reference',
  'filter.c',
  'judge.c',
  'rank.c',
  include_directories: [public_include, private_include],
  dependencies: m_dep,
)
reference_dep = declare_dependency(
  link_with: reference_lib,
  include_directories: [public_include, private_include],
  dependencies: m_dep,
)
