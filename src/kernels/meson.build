# The CMake build reads the lists in this file, so keep them plain lists of literal strings.
every_isa = ['scalar', 'avx2', 'avx512', 'neon']

# The one list of kernels: NAME.c, and the instruction sets to build it for.
kernels = [
  ['sort', ['scalar']],
  ['partial_sort', ['scalar']],
  ['bucket128', ['scalar']],
  ['radix', every_isa],
  ['tiles', every_isa],
  ['sampled', every_isa],
]

# Built for every instruction set, as is the tiles kernel, whose second file ends the list.
primitives = files(
  'primitives/collect.c',
  'primitives/cumsum.c',
  'primitives/cut.c',
  'primitives/draw.c',
  'primitives/edit_few.c',
  'primitives/edited.c',
  'primitives/few.c',
  'primitives/mass.c',
  'primitives/open.c',
  'primitives/patches.c',
  'primitives/rank.c',
  'primitives/short.c',
  'primitives/softmax.c',
  'primitives/survey.c',
  'primitives/table.c',
  'primitives/trim.c',
  'primitives/unpack.c',
  'primitives/write.c',
  'tiles_top_p.c',
)

avx2_flags = ['-mavx2', '-mfma', '-mf16c', '-mbmi2']
avx512_flags = ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl', '-mprefer-vector-width=512']
isa_flags = {'scalar': [], 'avx2': avx2_flags, 'avx512': avx2_flags + avx512_flags, 'neon': []}
isas = ['scalar'] + {'x86_64': ['avx2', 'avx512'], 'aarch64': ['neon']}.get(
  host_machine.cpu_family(),
  [],
)

# Answers must not depend on the compiler fusing a multiply and an add, nor on a parent project's
# -ffast-math. The other flags let plain loops vectorise, and shorten each call to SLEEF.
library_args = ['-fno-fast-math', '-ffp-contract=off', '-fno-math-errno', '-fno-trapping-math']
library_args += cc.get_supported_arguments('-fno-plt')
library_options = {
  'include_directories': [public_include, private_include],
  'gnu_symbol_visibility': 'hidden',
  'pic': true,
  # Fast even in a parent project's debug build.
  'override_options': ['optimization=3', 'c_std=c11'],
}

isa_args = {}
kernel_objects = []
isa_list = ''
foreach isa : isas
  isa_args += {
    isa: library_args + isa_flags[isa] + ['-DISA=' + isa, f'-DVEC_HEADER="kernels/vec/@isa@.h"'],
  }
  sources = primitives
  foreach kernel : kernels
    if isa in kernel[1]
      sources += files(kernel[0] + '.c')
    endif
  endforeach
  kernel_objects += static_library(
    'kernels_' + isa,
    sources,
    c_args: isa_args[isa],
    dependencies: sleef_dep,
    kwargs: library_options,
  ).extract_all_objects(recursive: false)
  isa_list += f' X(@isa@)'
endforeach

kernel_list = ''
foreach kernel : kernels
  foreach isa : isas
    if isa in kernel[1]
      kernel_list += ' X(@0@, @1@)'.format(kernel[0], isa)
    endif
  endforeach
endforeach
configure_file(
  output: 'kernel_list.h',
  configuration: {'ISA_LIST(X)': isa_list, 'KERNEL_LIST(X)': kernel_list},
)

kernel_objects += static_library(
  'kernels',
  ['fetch.c', 'lanes.c', 'records.c', 'table.c'],
  c_args: library_args,
  kwargs: library_options,
).extract_all_objects(recursive: false)
