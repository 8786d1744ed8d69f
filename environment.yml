# What scripts/sweep and scripts/test take from conda-forge where they cannot use apt.
# By hand: conda env create -f environment.yml
#
# The scripts read the comments: a package's group, as in scripts/lib/packages.txt, and "Linux" for
# those that a Mac has from Xcode. conda-forge has no pthreadpool, so threads are off.
name: topkp
channels:
  - conda-forge
dependencies:
  - c-compiler      # build Linux
  - cxx-compiler    # build Linux
  - binutils        # build Linux
  - meson           # build
  - ninja           # build
  - pkg-config      # build
  - python=3.12     # build python
  - sleef           # build
  - benchmark       # build
  - glib            # build
  - jansson         # build
  - libhwloc        # build
  - popt            # build
  # The pkg-config files of hwloc and GLib ask for these.
  - libxml2-devel   # build peers
  - zlib            # build
  - cmake           # test
  - cmocka          # test
  - git             # test
  - make            # test
  - clang           # test Linux
  - clangxx         # test Linux
  - compiler-rt     # test Linux
