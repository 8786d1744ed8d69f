foreach name : ['sampler', 'requests']
  test(
    'llama.cpp ' + name,
    executable(
      'test_llama_' + name,
      ['test_@0@.c'.format(name), 'support.c'],
      include_directories: '../../benchmarks/llama.cpp',
      dependencies: [topkp_llama_dep, cmocka_dep, m_dep],
    ),
    timeout: 600,
  )
endforeach
