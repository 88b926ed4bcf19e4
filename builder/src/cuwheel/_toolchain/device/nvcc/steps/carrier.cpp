// All that nvlink reads of a source's object: its device code and its name. This compiles in an
// instant, so the device link runs beside the host code.
#include "unit.fatbin.c"

#define QUOTED_AS_IS(name) #name
#define QUOTED(name) QUOTED_AS_IS(name)

__attribute__((used, section("__nv_module_id"))) static const char name[] = QUOTED(__NV_MODULE_ID);
