// The source of sample.pyd. See build_sample.sh.

__declspec(dllimport) int PyModule_Create2(void);
__declspec(dllimport) int cublasCreate_v2(void);
__declspec(dllimport) int by_number(void);
__declspec(dllimport) int cuInit(void);

__attribute__((used, aligned(8), section(".nv_fatbin"))) static const unsigned char linked[] = {
#embed "linked.fatbin"
};

__attribute__((used, aligned(8), section("__nv_relfatbin"))) static const unsigned char object[] = {
#embed "object.fatbin"
};

void __delayLoadHelper2(void) {}

__declspec(dllexport) int PyInit__core(void) { return PyModule_Create2(); }

__declspec(dllexport) int answer(void) { return cublasCreate_v2() + by_number() + cuInit(); }
