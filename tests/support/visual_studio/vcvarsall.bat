@echo off
rem A stand-in: it sets what Microsoft's does, for x64 whatever is asked.
set "VCINSTALLDIR=%~dp0..\..\"
set "VCToolsInstallDir=%~dp0..\..\Tools\MSVC\14.44.35207\"
set "VSCMD_VER=17.14.0"
set "VSCMD_ARG_TGT_ARCH=x64"
set "PATH=%VCToolsInstallDir%bin\Hostx64\x64;%PATH%"
set "INCLUDE=%VCToolsInstallDir%include;%VCToolsInstallDir%include\msvcrt;%VCToolsInstallDir%include\windows"
set "LIB=%VCToolsInstallDir%lib\x64"
