# llama.cpp serves both the sampler here and the harness's peer. Its headers are not ours to lint.
llama_dep = dependency(
  'llama',
  method: 'pkg-config',
  include_type: 'system',
  required: get_option('llama').disable_auto_if(not standalone),
)

if llama_dep.found()
  subdir('llama.cpp')
endif
