#!/usr/bin/env bash
# Installs a stand-in for Visual Studio under .toolkits/windows, where setuptools under wine finds it.
# It is LLVM from the ziglang wheel, with wine's C headers and tests/support/visual_studio.
set -euo pipefail
ci=$(realpath "$(dirname "$0")")
"$ci/install-wine.sh"
root=$(realpath "$ci/../.toolkits/windows")
source=$ci/../tests/support/visual_studio
home=$root/msvc
vc="$home/Visual Studio 2022/VC"
tools=$vc/Tools/MSVC/14.44.35207
installer="$root/prefix/drive_c/Program Files (x86)/Microsoft Visual Studio/Installer"

mkdir -p "$home"
exec 9<"$home"
flock 9 # Parallel tests ask at once.
wanted=$(cat "$0" "$source"/*.* "$source"/include/* | sha256sum)
[ "$(cat "$home/installed" 2>/dev/null)" != "$wanted" ] || [ ! -d "$installer" ] || exit 0

export WINEPREFIX=$root/prefix WINEDEBUG=-all
windows() { : | wine "$@" 2>&1 9<&- | cat; }
if [ ! -e "$home/ziglang/zig.exe" ]; then
  "${PYTHON:-python3}" -m pip -q download --platform win_amd64 --only-binary :all: -d "$home" ziglang==0.17.1
  unzip -qo "$home"/ziglang-*.whl ziglang/zig.exe 'ziglang/lib/include/*' -d "$home"
  rm "$home"/ziglang-*.whl
fi
"$ci/unpack-debian.sh" "$home/wine" libwine-dev

rm -rf "$vc"
mkdir -p "$vc/Auxiliary/Build" "$tools"/{bin/Hostx64/x64,lib/x64} "$installer"
cp "$source/programs.py" "$home"
cp "$source/vcvarsall.bat" "$vc/Auxiliary/Build"
cp "$source/vcvarsall.bat" "$vc/Auxiliary/Build/vcvars64.bat"
cp -r "$source/include" "$tools"
for name in cmath cstd{arg,def,int,io,lib} cstring functional new utility; do
  echo "#include <library.h>" >"$tools/include/$name"
done
ln -s "$home"/wine/usr/include/wine/wine/{msvcrt,windows} "$tools/include"
programs=("$tools"/bin/Hostx64/x64/{cl,link,lib}.exe "$installer/vswhere.exe")
windows "$root/python/python.exe" "Z:$source/launchers.py" "Z:$home" "${programs[@]/#/Z:}"

cd "$tools/lib/x64"
imports=$home/wine/usr/lib/x86_64-linux-gnu/wine/x86_64-windows
for name in kernel32 user32 advapi32 shell32 uuid; do cp "$imports/lib$name.a" "$name.lib"; done
zig=$home/ziglang/zig.exe
windows "$zig" clang --target=x86_64-pc-windows-msvc -O1 -c "Z:$source/runtime.c" -o runtime.obj
printf 'LIBRARY kernel32\nEXPORTS\nCreateFileMappingNumaA\n' >more.def # cudart names it.
windows "$zig" dlltool -m i386:x86-64 -d more.def -l more.lib
windows "$zig" lib /out:msvcrt.lib runtime.obj more.lib "Z:$imports"/lib{ucrtbase,vcruntime140,kernel32}.a
# There is no libcmt.lib, so a link that mixes the two runtimes fails.
printf '!<arch>\n' | tee oldnames.lib >msvcprt.lib
echo "$wanted" >"$home/installed"
