@echo off
rem A stand-in. It sets what Microsoft's does, for x64 whatever is asked.
echo [vcvarsall.bat] Environment initialized for: 'x64'
set "VCToolsInstallDir=%~dp0..\..\Tools\MSVC\@VERSION@\"
set "VSCMD_VER=@VERSION@"
set "VSCMD_ARG_TGT_ARCH=x64"
set "PATH=%VCToolsInstallDir%bin\Hostx64\x64;%PATH%"
set "INCLUDE=%VCToolsInstallDir%include;%VCToolsInstallDir%include\msvcrt;%VCToolsInstallDir%include\windows;%INCLUDE%"
set "LIB=%VCToolsInstallDir%lib\x64;%LIB%"
