"""Stand-ins for cl.exe, link.exe, lib.exe and vswhere.exe, over the LLVM that is in zig.exe.

They take only the options that Microsoft documents, and talk as its programs do, in German. Under
wine, each .exe is a launcher of this file. Variables for tests: STAND_IN_STUDIOS lists the
years that are installed, and STAND_IN_LOG is a file that gets each command.
"""

import ctypes
import json
import os
import re
import subprocess
import sys

HOME = os.path.dirname(os.path.abspath(__file__))
ZIG = os.path.join(HOME, "ziglang", "zig.exe")

REGISTRATION = "__dummy_static_init__sti____cudaRegisterAll"

CL_OPTIONS = re.compile(
    r"[-/](nologo|c|E|EP|P|T[CP]|T[cp].+|M[DT]d?|EH[sca]+|bigobj|utf-8|FS|Brepro|O[12dxit]|Ob[0-3]"
    r"|Z[7i]|Zc:\w+-?|G[LRSyw]-?|W[0-4X]|w|w[de]\d+|std:c(\+\+(14|17|20|latest)|11|17)|permissive-?"
    r"|openmp(:\w+)?|fp:\w+|arch:\w+|RTC1|showIncludes|external:W[0-4]|F[oi].+)"
)
CL_WITH_VALUE = re.compile(r"[-/](D|U|I|FI|external:I|sourceDependencies)(.*)", re.S)
LINK_OPTIONS = re.compile(
    r"[-/](nologo|dll|brepro|noimplib|noexp|wx|(debug|ltcg|incremental|manifest|manifestuac|opt|out"
    r"|implib|pdb|pdbaltpath|libpath|export|include|defaultlib|nodefaultlib|ignore|machine|def"
    r"|delayload|wholearchive)(:.*)?)",
    re.I,
)


def say(text, stream=1):
    os.write(stream, f"{text}\r\n".encode("cp850", "replace"))


def version():
    """Of the compiler, by the folder of its toolset."""
    return "19" + re.search(r"MSVC.14(\.[\d.]+)", sys.argv[0], re.I)[1]


def split(line):
    """By Windows' own rules."""
    function = ctypes.windll.shell32.CommandLineToArgvW
    function.restype = ctypes.POINTER(ctypes.c_wchar_p)
    count = ctypes.c_int()
    words = function(f"program {line}", ctypes.byref(count))
    return words[1 : count.value]


def arguments(variable):
    """With response files, which are in the system's code page unless they have a BOM."""
    words = sys.argv[1:]
    if variable in ("CL", "LINK"):
        before, after = (os.environ.get(name, "") for name in (variable, f"_{variable}_"))
        words = split(before) + words + split(after)
    for word in words:
        if not word.startswith("@"):
            yield word
            continue
        with open(word[1:], "rb") as file:
            data = file.read()
        marks = {b"\xff\xfe": "utf-16", b"\xef\xbb": "utf-8-sig"}
        for line in data.decode(marks.get(data[:2], "mbcs")).splitlines():
            yield from split(line)


def llvm(tool, words, **options):
    """Through a response file, since the words may have come from one."""
    path = os.path.join(os.environ["TEMP"], f"stand-in-{os.getpid()}.rsp")
    with open(path, "w", encoding="utf-8") as file:
        file.write(subprocess.list2cmdline(words))
    environ = {k: v for k, v in os.environ.items() if k.strip("_") not in ("CL", "LINK")}
    try:
        return subprocess.run([ZIG, *tool, f"@{path}"], env=environ, **options)
    finally:
        os.remove(path)


def cl(words):
    options, sources, listing = [], [], None
    words = iter(words)
    for word in words:
        if match := CL_WITH_VALUE.fullmatch(word):
            name, value = match[1], match[2] or next(words)
            if name == "sourceDependencies":
                listing = value
            else:
                options += [f"/{name}", value]
        elif word[1:3] in ("Tc", "Tp") and CL_OPTIONS.fullmatch(word):
            options.append(f"/{word[1:3].upper()}")
            sources.append(word[3:])
        elif CL_OPTIONS.fullmatch(word):
            options.append(f"/{word[1:]}")
        elif word.startswith(("-W", "/W")):
            say(f"cl : Befehlszeile error D8021 : Ungültiges numerisches Argument {word}.", 2)
            return 2
        elif word.startswith(("-", "/")):
            say(f'cl : Befehlszeile warning D9002 : Unbekannte Option "{word}" wird ignoriert.', 2)
        else:
            sources.append(word)
    if "/nologo" not in options:
        say(f"Microsoft (R) C/C++-Optimierungscompiler Version {version()} für x64", 2)
    if not sources:
        say("cl : Befehlszeile error D8003 : Dateiname der Quelldatei fehlt.", 2)
        return 2
    preprocesses = "/E" in options or "/EP" in options
    say(os.path.basename(sources[0]), 2 if preprocesses else 1)
    return clang(options, sources, listing, preprocesses)


def clang(options, sources, listing, preprocesses):
    own = [
        "--target=x86_64-pc-windows-msvc",
        f"-fms-compatibility-version={version()}",
        "-Wno-unused-command-line-argument",
        "/U__clang__",
        "/U__llvm__",
        "/X",
        "/clang:-fuse-line-directives",
        # nvcc registers kernels through a static pointer that nothing names.
        f"/D{REGISTRATION}=__attribute__((used)) {REGISTRATION}",
        "/Zc:threadSafeInit-",
        "/D_ACRTIMP=",
    ]
    own += [f"/imsvc{folder}" for folder in os.environ.get("INCLUDE", "").split(";") if folder]
    own.append(f"/imsvc{HOME}/ziglang/lib/include")
    if listing:
        for word in ("-header-include-file", listing, "-sys-header-deps"):
            own += ["-Xclang", word]
        open(listing, "w").close()
    # link.exe's code generation is not imitated.
    options = [option for option in options if option != "/GL"]
    done = llvm(
        ["clang", "--driver-mode=cl"], [*own, *options, "--", *sources], capture_output=True
    )
    sys.stdout.buffer.write(re.sub(rb"(?m)^#line .*", unescaped, done.stdout))
    said = done.stderr.decode("utf-8", "replace")
    said = re.sub(
        r"fatal error: '(.*)' file not found",
        r'fatal error C1083: Datei (Include) kann nicht geöffnet werden: "\1"',
        said,
    )
    for line in re.sub(r"\): (error|warning):", r"): \1 C2999:", said).splitlines():
        say(line, 2 if preprocesses else 1)
    if listing and done.returncode == 0:
        with open(listing, encoding="utf-8") as file:
            headers = dict.fromkeys(
                os.path.abspath(line).lower() for line in file.read().splitlines()
            )
        data = {"Source": os.path.abspath(sources[0]).lower(), "Includes": list(headers)}
        with open(listing, "w", encoding="utf-8") as file:
            json.dump({"Version": "1.2", "Data": data}, file, indent=4, ensure_ascii=False)
    return 2 if done.returncode else 0


def unescaped(marker):
    """clang writes the bytes of a path that are not ASCII in octal."""
    escape = rb"\\\\|\\([23]\d\d)"
    return re.sub(escape, lambda m: bytes([int(m[1], 8)]) if m[1] else m[0], marker[0])


def link(words):
    known = []
    for word in words:
        if word.startswith(("-", "/")) and not LINK_OPTIONS.fullmatch(word):
            say(f'LINK : warning LNK4044: Nicht erkannte Option "/{word[1:]}"; wird ignoriert.')
        elif not word.upper().startswith(("/MANIFEST", "/LTCG")):
            known.append(word)
    done = llvm(["lld-link"], known, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    said = done.stdout.decode("utf-8", "replace").replace("\r", "")
    for theirs, ours in {
        "undefined symbol: (.*)": r'error LNK2019: Nicht aufgelöstes externes Symbol "\1"',
        "duplicate symbol: (.*)": r'error LNK2005: "\1" ist bereits definiert.',
        "could not open '(.*)':.*": r'fatal error LNK1181: "\1" ist nicht zu öffnen.',
    }.items():
        said = re.sub(f"lld-link: error: {theirs}", f"LINK : {ours}", said)
    for line in said.splitlines():
        say(line)
    for word in known:
        if word.upper().startswith("/IMPLIB:") and done.returncode == 0:
            say(f'   Bibliothek "{word[8:]}" und Objekt "{word[8:-4]}.exp" werden erstellt.')
    return done.returncode


def lib(words):
    return llvm(["lib"], words).returncode


def vswhere(words):
    for year in os.environ.get("STAND_IN_STUDIOS", "2022").split():
        print(os.path.join(HOME, f"Visual Studio {year}"))
    return 0


def main():
    name = os.path.basename(sys.argv[0]).lower().removesuffix(".exe")
    words = list(arguments(name.upper()))
    if log := os.environ.get("STAND_IN_LOG"):
        with open(log, "a", encoding="utf-8") as file:
            file.write(json.dumps([name, *words]) + "\n")
    return {"cl": cl, "link": link, "lib": lib, "vswhere": vswhere}[name](words)
