# These reach inside the library, for promises that its answers alone cannot show.
foreach name : ['brackets', 'retries']
  program = executable(
    'test_' + name,
    f'test_@name@.c',
    include_directories: private_include,
    dependencies: [topkp_static_dep, cmocka_dep],
  )
  test(name, program, suite: 'library', timeout: 120)
endforeach
