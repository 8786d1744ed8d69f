topkp_static_dep = declare_dependency(include_directories: public_include)
topkp_dep = topkp_static_dep
