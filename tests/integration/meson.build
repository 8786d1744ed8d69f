if llama_dep.found()
  test(
    'llama.cpp sampler',
    executable(
      'test_llama_sampler',
      'test_llama_sampler.c',
      dependencies: [topkp_llama_dep, cmocka_dep, m_dep],
    ),
    timeout: 600,
  )
  executable('benchmark_llama', 'benchmark_llama.c', dependencies: [topkp_llama_dep, harness_dep])
endif
