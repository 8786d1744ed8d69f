test(
  'llama.cpp sampler',
  executable('test_llama_sampler', 'test_sampler.c', dependencies: [topkp_llama_dep, cmocka_dep, m_dep]),
  timeout: 600,
)
