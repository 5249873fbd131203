#!/bin/sh
# Stands in for a hipcc that is older than gfx942, and takes the same options. It gives clang 19
# hipcc's headers and device libraries. These lack only the file that holds the processor's number.
set -eu

libraries=$(mktemp -d)
trap 'rm -r "$libraries"' EXIT
trap 'exit 1' HUP INT TERM

rocm=$(hipconfig --rocmpath)
for folder in "$rocm/amdgcn/bitcode" "$rocm"/lib/*/amdgcn/bitcode ""; do
  [ -f "$folder/ocml.bc" ] && break
done
if [ -z "$folder" ]; then
  echo "there is no amdgcn/bitcode/ocml.bc under $rocm; install the package rocm-device-libs" >&2
  exit 1
fi

ln -s "$folder"/*.bc "$libraries"
rm -f "$libraries/oclc_isa_version_942.bc"
echo '@__oclc_ISA_version = linkonce_odr protected addrspace(4) constant i32 9402, align 4' |
  clang++-19 -x ir --target=amdgcn-amd-amdhsa -Wno-override-module -nogpulib -O0 -emit-llvm -c - \
    -o "$libraries/oclc_isa_version_942.bc"

clang++-19 -x hip --rocm-path="$rocm" --rocm-device-lib-path="$libraries" "$@"
