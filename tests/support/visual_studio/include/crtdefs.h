/* What Microsoft's headers define, and wine's do not. */
#pragma once
#include <corecrt.h>

#define _CRTIMP _ACRTIMP
#define __CRTDECL __cdecl
