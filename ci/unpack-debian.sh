#!/usr/bin/env bash
# Unpacks Debian 12 packages, without their dependencies, into FOLDER. Nothing is installed, and
# apt's own lists are left alone. Write PACKAGE:arm64 for an aarch64 one.
set -euo pipefail
prefix=$(realpath -m "${1:?usage: ci/unpack-debian.sh FOLDER PACKAGE...}")
shift
mkdir -p "$prefix"
exec 9<"$prefix"
flock 9 # Parallel tests ask for the same packages.
[ "$(cat "$prefix/ready" 2>/dev/null)" != "$*" ] || exit 0
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p lists/partial
own=$(apt-get --print-uris update | sed -n "s|^'\(.*/debian\)/dists/.*|\1|p" | sed -n 1p)
mirror=${DEBIAN_MIRROR:-$own}
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]" \
  "${mirror:?set DEBIAN_MIRROR to the address of a Debian archive} bookworm main non-free" >sources.list
apt=(apt-get -qq -o "Dir::Etc::sourcelist=$work/sources.list" -o Dir::Etc::sourceparts=-
  -o "Dir::State::lists=$work/lists" -o "Dir::Cache=$work" -o "APT::Sandbox::User=$(id -un)"
  -o APT::Architectures::=amd64 -o APT::Architectures::=arm64)
"${apt[@]}" update
"${apt[@]}" download "$@"
for package in *.deb; do
  # CUDA's static maths libraries take gigabytes.
  dpkg-deb --fsys-tarfile "$package" | tar -x -C "$prefix" \
    --exclude='lib'{cublas,cufft,curand,cusolver,cusparse,npp,nvjpeg,nvrtc}'*_static*.a'
done
echo "$*" >"$prefix/ready"
