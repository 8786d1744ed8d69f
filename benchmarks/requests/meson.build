executable(
  'requests',
  'requests.c',
  c_args: '-D_POSIX_C_SOURCE=200809L',
  include_directories: private_include,
  dependencies: topkp_static_dep,
)
