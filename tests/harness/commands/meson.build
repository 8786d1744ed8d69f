if cc.has_link_argument('-Wl,--wrap=malloc') # Apple's linker cannot wrap
  test(
    'commands check',
    executable(
      'test_commands_check',
      'test_check.c',
      include_directories: '..',
      link_args: '-Wl,--wrap=tkp_top_k,--wrap=tkp_sample,--wrap=tkp_apply',
      dependencies: [layer_deps['commands'], cmocka_dep],
    ),
    suite: 'harness',
  )
endif

# For test_main.py: the program as it is linked when a user builds with -ffast-math.
executable(
  'topkp_fast_math',
  objects: topkp_program.extract_all_objects(recursive: false),
  link_args: '-ffast-math',
  dependencies: layer_deps['commands'],
)
