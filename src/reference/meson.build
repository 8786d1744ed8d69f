reference_dep = declare_dependency()
