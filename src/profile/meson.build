# Two targets, not both_libraries(), so that the static one does not bring the shared libtopkp along.
profile_build = {
  'sources': files('cpu_name.c', 'profile.c', 'rule.c'),
  'c_args': library_args,
  'include_directories': private_include,
  'gnu_symbol_visibility': 'hidden',
  'install': not get_option('python'),
}
profile_static = static_library(
  'topkp-profile',
  dependencies: [topkp_static_dep, jansson_dep, m_dep],
  kwargs: profile_build,
)
topkp_profile_static_dep = declare_dependency(
  link_with: profile_static,
  dependencies: topkp_static_dep,
)

profile_shared = shared_library(
  'topkp-profile',
  dependencies: [topkp_dep, jansson_dep, m_dep],
  version: meson.project_version(),
  build_by_default: not get_option('python'),
  kwargs: profile_build,
)
topkp_profile_dep = declare_dependency(link_with: profile_shared, dependencies: topkp_dep)
meson.override_dependency('topkp-profile', topkp_profile_dep)

if not get_option('python')
  install_headers('../../include/topkp_profile.h')
  import('pkgconfig').generate(
    name: 'topkp-profile',
    description: 'Reads the profiles that topkp tune writes',
    libraries: ['-L${libdir}', '-ltopkp-profile'],
    requires: 'topkp',
    requires_private: jansson_dep,
  )
endif
