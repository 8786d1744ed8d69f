# These reach inside the library, for promises that its answers alone cannot show.
kernel_tests = {
  'brackets': [],
  'flushed': [],
  'passes': files('../../examples/kernel_template.c'),
  'rank': [],
  'shortlist': [],
}
foreach name, extra_sources : kernel_tests
  program = executable(
    'test_' + name,
    f'test_@name@.c',
    extra_sources,
    c_args: isa_args['scalar'],
    include_directories: private_include,
    dependencies: [topkp_static_dep, cmocka_dep],
  )
  test(name, program, suite: 'library', timeout: 120)
endforeach
