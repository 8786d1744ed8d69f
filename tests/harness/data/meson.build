programs = ['workload']

seeds = []
foreach name : ['npy', 'npy-fortran', 'npy-ids', 'npy-mask', 'safetensors', 'safetensors-two', 'text']
  seeds += meson.current_source_dir() / 'seeds' / name
endforeach
fuzzers = {
  'files': ['-seed_inputs=' + ','.join(seeds)],
  'parameters': ['-seed_inputs=' + meson.current_source_dir() / 'seeds' / 'options'],
}
