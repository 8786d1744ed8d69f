# The package that find_package(topkp) reads.
includedir_from_libdir = []
foreach folder : get_option('libdir').split('/')
  includedir_from_libdir += '..'
endforeach
includedir_from_libdir = '/'.join(includedir_from_libdir) / get_option('includedir')
if import('fs').is_absolute(get_option('libdir')) # outside the prefix, so nothing can move
  includedir_from_libdir = get_option('prefix') / get_option('includedir')
endif

foreach name : ['topkpConfig.cmake', 'topkpConfigVersion.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: {
      'VERSION': meson.project_version(),
      'INCLUDEDIR_FROM_LIBDIR': includedir_from_libdir,
      'PTHREADPOOL': pthreadpool_dep.found() ? 'pthreadpool' : '',
      'WITH_PROFILE': with_profile.to_int(),
      'WITH_LLAMA': llama_dep.found().to_int(),
    },
    install_dir: get_option('libdir') / 'cmake' / 'topkp',
  )
endforeach
