python = import('python').find_installation('python3')
numpy_headers = run_command(python, '-c', 'import numpy; print(numpy.get_include())', check: true)

python.extension_module(
  '_core',
  files(
    'src/arrays.c',
    'src/call.c',
    'src/candidates.c',
    'src/columns.c',
    'src/context.c',
    'src/edits.c',
    'src/float64.c',
    'src/function.c',
    'src/module.c',
    'src/parameters.c',
    'src/rows.c',
    'src/run.c',
    'src/sample.c',
    'src/tensors.c',
    'src/top_k.c',
    'src/uniforms.c',
    'src/whole_rows.c',
    'src/workers.c',
  ),
  # For the library's table of parameters and its checks.
  include_directories: private_include,
  c_args: [
    # A flag, as Meson refuses the include directory of a virtual environment inside the checkout.
    ['-isystem', numpy_headers.stdout().strip()],
    # The second lets the loops over float64 rows be vectorised, and changes no result.
    cc.get_supported_arguments('-fno-plt', '-fno-trapping-math'),
  ],
  # Keeps the linked-in library apart from any other libtopkp in the process.
  link_args: cc.get_supported_link_arguments('-Wl,--exclude-libs,ALL'),
  dependencies: [python.dependency(include_type: 'system'), topkp_profile_static_dep, m_dep],
  subdir: 'topkp',
  install: true,
  install_tag: 'python-runtime',
)

python.install_sources(
  'topkp/__init__.py',
  'topkp/_compile.py',
  'topkp/_convert.py',
  'topkp/_core.pyi',
  'topkp/_function.py',
  'topkp/_results.py',
  'topkp/_tensors.py',
  'topkp/py.typed',
  'topkp/transformers.py',
  pure: false,
  subdir: 'topkp',
  install_tag: 'python-runtime',
)
