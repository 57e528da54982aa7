entries:
- name: gcc
  title: GCC
  from: distro
  paths: {PATH: "{prefix}/bin"}
  verify: ["verify_says '{version}' gcc -dumpversion"]
  when:
  - if: deb
    packages: ["gcc-{version}", "g++-{version}", "gfortran-{version}"]
    links: {cc: "/usr/bin/gcc-{version}", gcc: "/usr/bin/gcc-{version}", c++: "/usr/bin/g++-{version}", g++: "/usr/bin/g++-{version}", gfortran: "/usr/bin/gfortran-{version}"}
  - if: rpm
    title: gcc-toolset
    packages: ["gcc-toolset-{version}", "gcc-toolset-{version}-gcc-c++", "gcc-toolset-{version}-gcc-gfortran"]
    prefix: /opt/rh/gcc-toolset-{version}/root/usr
  - {if: rpm !el@10, vars: ". /opt/rh/gcc-toolset-{version}/enable"}
  - {if: el@10, vars: ". /usr/lib/gcc-toolset/{version}-env.source"}
  versions:
  - {version: "15", os: [el@8, el@9, el@10]}
  - {version: "14", os: [el@8, el@9, ubuntu@24.04, ubuntu@26.04]}
  - {version: "13", os: [el@8, el@9, debian@13, ubuntu@26.04]}
  - {version: "12", os: [el@8, el@9, debian@13, ubuntu@22.04, ubuntu@24.04]}
  - {version: "11", os: [el@8, debian@12, ubuntu@24.04]}
  - {version: "10", os: [el@8, ubuntu@20.04, ubuntu@22.04]}
  - {version: "9", os: [el@8, ubuntu@22.04]}
  - {version: "8", os: [ubuntu@18.04, ubuntu@20.04]}
