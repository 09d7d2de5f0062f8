# `cpack` in the build folder makes a .deb and a .tar.gz.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The gb10-cts project")
set(CPACK_PACKAGE_DESCRIPTION
    "Compiles, launches and checks probe kernels, and writes a JSON report.
It needs the CUDA Toolkit 13 at run time.")
set(CPACK_PACKAGE_FILE_NAME ${PROJECT_NAME}-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS cmake)
# The toolkit comes under many names, or from no package, so it is looked for at run time.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(CMAKE_CROSSCOMPILING)
  # dpkg-shlibdeps knows this machine's libraries alone.
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS OFF)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.36), libstdc++6 (>= 12), libtinfo6, zlib1g")
endif()
include(CPack)

install(FILES README.md CHANGELOG.md CONTRIBUTING.md DESTINATION share/doc/gb10-cts)
install(DIRECTORY docs DESTINATION share/doc/gb10-cts)
# The manual links to these by their paths in a clone, so they get the same paths beside it.
set(links ${PROJECT_BINARY_DIR}/links-of-manual)
file(MAKE_DIRECTORY ${links}/reports)
foreach(folder IN ITEMS examples golden kernels)
  file(CREATE_LINK ../../gb10-cts/${folder} ${links}/${folder} SYMBOLIC)
endforeach()
file(CREATE_LINK ../../../gb10-cts/schema ${links}/reports/schema SYMBOLIC)
install(DIRECTORY ${links}/ DESTINATION share/doc/gb10-cts)
install(FILES ssm/gb10cts_ssm.h ssm/example.c DESTINATION share/doc/gb10-cts/ssm)
# The notices of the libraries that the programs hold or that ship beside them.
foreach(package IN ITEMS libfmt-dev libgtest-dev libcli11-dev nlohmann-json3-dev libzstd-dev
                         liblz4-dev libminizip-dev libmpfr-dev libgmp-dev
                         llvm-${LLVM_VERSION_MAJOR}-dev)
  file(REAL_PATH /usr/share/doc/${package}/copyright notice)
  install(FILES ${notice} DESTINATION share/doc/gb10-cts/notices RENAME ${package} OPTIONAL)
endforeach()
# Those of MPFR and GMP only point to these.
install(FILES /usr/share/common-licenses/LGPL-3 /usr/share/common-licenses/GPL-3
        DESTINATION share/doc/gb10-cts/notices OPTIONAL)
