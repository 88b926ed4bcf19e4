// NVTX's markers and ranges, as they behave with no profiler attached.
#pragma once
#pragma GCC system_header

#if __has_include_next(<nvtx3/nvToolsExt.h>)
#include_next <nvtx3/nvToolsExt.h>
#elif !defined(NVTX_VERSION)

#include <stddef.h>
#include <stdint.h>

#define NVTX_VERSION 3
#define NVTX_NO_PUSH_POP_TRACKING (-2)
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))

typedef uint64_t nvtxRangeId_t;
typedef struct nvtxDomainRegistration_st* nvtxDomainHandle_t;
typedef struct nvtxStringRegistration_st* nvtxStringHandle_t;
typedef enum { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB } nvtxColorType_t;
typedef enum {
  NVTX_MESSAGE_UNKNOWN,
  NVTX_MESSAGE_TYPE_ASCII,
  NVTX_MESSAGE_TYPE_UNICODE,
  NVTX_MESSAGE_TYPE_REGISTERED
} nvtxMessageType_t;
typedef enum {
  NVTX_PAYLOAD_UNKNOWN,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT64,
  NVTX_PAYLOAD_TYPE_INT64,
  NVTX_PAYLOAD_TYPE_DOUBLE,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT32,
  NVTX_PAYLOAD_TYPE_INT32,
  NVTX_PAYLOAD_TYPE_FLOAT
} nvtxPayloadType_t;
typedef union {
  const char* ascii;
  const wchar_t* unicode;
  nvtxStringHandle_t registered;
} nvtxMessageValue_t;
typedef struct {
  uint16_t version, size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t payloadType, reserved0;
  union {
    uint64_t ullValue;
    int64_t llValue;
    double dValue;
    uint32_t uiValue;
    int32_t iValue;
    float fValue;
  } payload;
  int32_t messageType;
  nvtxMessageValue_t message;
} nvtxEventAttributes_t;

#define CUWHEEL_NAMED(suffix, Text)                                                               \
  static inline void nvtxNameOsThread##suffix(uint32_t thread, Text name) {}                      \
  static inline void nvtxNameCategory##suffix(uint32_t category, Text name) {}                    \
  static inline nvtxDomainHandle_t nvtxDomainCreate##suffix(Text name) { return 0; }              \
  static inline void nvtxDomainNameCategory##suffix(nvtxDomainHandle_t domain, uint32_t category, \
                                                    Text name) {}                                 \
  static inline nvtxStringHandle_t nvtxDomainRegisterString##suffix(nvtxDomainHandle_t domain,    \
                                                                    Text text) {                  \
    return 0;                                                                                     \
  }
#define CUWHEEL_EVENTS(prefix, suffix, ...)                                         \
  static inline void prefix##Mark##suffix(__VA_ARGS__) {}                           \
  static inline nvtxRangeId_t prefix##RangeStart##suffix(__VA_ARGS__) { return 0; } \
  static inline int prefix##RangePush##suffix(__VA_ARGS__) { return NVTX_NO_PUSH_POP_TRACKING; }
CUWHEEL_NAMED(A, const char*)
CUWHEEL_NAMED(W, const wchar_t*)
CUWHEEL_EVENTS(nvtx, A, const char* text)
CUWHEEL_EVENTS(nvtx, W, const wchar_t* text)
CUWHEEL_EVENTS(nvtx, Ex, const nvtxEventAttributes_t* event)
CUWHEEL_EVENTS(nvtxDomain, Ex, nvtxDomainHandle_t domain, const nvtxEventAttributes_t* event)
#undef CUWHEEL_EVENTS
#undef CUWHEEL_NAMED

static inline void nvtxInitialize(const void* reserved) {}
static inline void nvtxRangeEnd(nvtxRangeId_t range) {}
static inline int nvtxRangePop(void) { return NVTX_NO_PUSH_POP_TRACKING; }
static inline void nvtxDomainRangeEnd(nvtxDomainHandle_t domain, nvtxRangeId_t range) {}
static inline int nvtxDomainRangePop(nvtxDomainHandle_t domain) { return nvtxRangePop(); }
static inline void nvtxDomainDestroy(nvtxDomainHandle_t domain) {}

#define nvtxMark nvtxMarkA
#define nvtxRangeStart nvtxRangeStartA
#define nvtxRangePush nvtxRangePushA
#define nvtxNameOsThread nvtxNameOsThreadA
#define nvtxNameCategory nvtxNameCategoryA
#define nvtxDomainCreate nvtxDomainCreateA
#define nvtxDomainNameCategory nvtxDomainNameCategoryA
#define nvtxDomainRegisterString nvtxDomainRegisterStringA

#endif
