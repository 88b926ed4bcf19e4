#!/usr/bin/env bash
# Installs stand-ins for Visual Studio 2022 and 2026 under .toolkits/windows, for tests/support/msvc.py.
# They are LLVM from the ziglang wheel, with wine's C headers and tests/support/visual_studio.
set -euo pipefail
ci=$(realpath "$(dirname "$0")")
"$ci/install-wine.sh"
root=$(realpath "$ci/../.toolkits/windows")
source=$(realpath "$ci/../tests/support/visual_studio")
home=$root/msvc
zig=$home/ziglang/zig.exe

mkdir -p "$home"
exec 9<"$home"
flock 9 # Parallel tests ask at once.
wanted=$(cat "$0" "$source"/*.* "$source"/include/* | sha256sum)
[ "$(cat "$home/installed" 2>/dev/null)" != "$wanted" ] || exit 0

export WINEPREFIX=$root/prefix WINEDEBUG=-all
# wine's services outlive the command, and must hold neither the lock nor the caller's pipes.
wineserver -p60 </dev/null &>/dev/null 9<&- && wine cmd /c exit </dev/null &>/dev/null 9<&-
windows() { : | wine "$@" 2>&1 9<&- | cat; }

if [ ! -e "$zig" ]; then
  "${PYTHON:-python3}" -m pip -q download --platform win_amd64 --only-binary :all: -d "$home" \
    ziglang==0.17.1
  unzip -qo "$home"/ziglang-*.whl ziglang/zig.exe 'ziglang/lib/include/*' -d "$home"
  rm "$home"/ziglang-*.whl
fi
"$ci/unpack-debian.sh" "$home/wine" libwine-dev
cd "$home"
rm -rf include lib "Visual Studio"*
cp -r "$source"/{programs.py,include} .
ln -s "$home"/wine/usr/include/wine/wine/{msvcrt,windows} include
for name in cmath cstd{arg,def,int,io,lib} cstring functional new utility; do
  echo "#include <library.h>" >"include/$name"
done

mkdir lib
imports=$home/wine/usr/lib/x86_64-linux-gnu/wine/x86_64-windows
for name in kernel32 user32 advapi32 shell32 uuid; do cp "$imports/lib$name.a" "lib/$name.lib"; done
windows "$zig" clang --target=x86_64-pc-windows-msvc -O1 -c "Z:$source/runtime.c" -o runtime.obj
printf 'LIBRARY kernel32\nEXPORTS\nCreateFileMappingNumaA\n' >more.def # The CUDA runtime names it.
windows "$zig" dlltool -m i386:x86-64 -d more.def -l more.lib
windows "$zig" lib /out:lib/msvcrt.lib runtime.obj more.lib \
  "Z:$imports"/lib{ucrtbase,vcruntime140,kernel32}.a
# There is no libcmt.lib, so a link that mixes the two C runtimes fails.
printf '!<arch>\n' | tee lib/oldnames.lib >lib/msvcprt.lib

programs=("$home/vswhere.exe")
for release in 2022:14.44.35207 2026:14.50.35717; do
  vc="$home/Visual Studio ${release%:*}/VC"
  tools=$vc/Tools/MSVC/${release#*:}
  mkdir -p "$vc/Auxiliary/Build" "$tools"/{bin/Hostx64/x64,lib}
  sed "s/@VERSION@/${release#*:}/; s/$/\r/" "$source/vcvarsall.bat" |
    tee "$vc/Auxiliary/Build/vcvars64.bat" >"$vc/Auxiliary/Build/vcvarsall.bat"
  ln -s "$home/include" "$tools/include"
  ln -s "$home/lib" "$tools/lib/x64"
  programs+=("$tools"/bin/Hostx64/x64/{cl,link,lib}.exe)
done
windows "$root/python/python.exe" "Z:$source/launchers.py" "Z:$home" "${programs[@]/#/Z:}"
echo "$wanted" >installed
