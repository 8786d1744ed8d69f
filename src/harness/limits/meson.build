harness_sources += files('limits.c')
foreach isa : isas
  harness_deps += declare_dependency(
    link_with: static_library(
      'limits_' + isa,
      'passes.c',
      c_args: isa_args[isa],
      dependencies: topkp_static_dep,
      kwargs: library_options,
    ),
  )
endforeach
