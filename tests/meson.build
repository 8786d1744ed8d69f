cmocka_dep = dependency('cmocka')

subdir('library')
if with_harness
  subdir('files')
  subdir('measure')
  subdir('analysis')
  subdir('integration')
endif
