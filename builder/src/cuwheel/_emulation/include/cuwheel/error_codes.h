// Every error code, with what cudaGetErrorString returns for it, unless that is its name.
#pragma once

#define CUWHEEL_ERRORS(X)                                                                \
  X(cudaSuccess, 0, "no error")                                                          \
  X(cudaErrorInvalidValue, 1, "invalid argument")                                        \
  X(cudaErrorMemoryAllocation, 2, "out of memory")                                       \
  X(cudaErrorInitializationError, 3, "initialization error")                             \
  X(cudaErrorCudartUnloading, 4, "the runtime is unloading")                             \
  X(cudaErrorProfilerDisabled, 5, "")                                                    \
  X(cudaErrorProfilerNotInitialized, 6, "")                                              \
  X(cudaErrorProfilerAlreadyStarted, 7, "")                                              \
  X(cudaErrorProfilerAlreadyStopped, 8, "")                                              \
  X(cudaErrorInvalidConfiguration, 9, "invalid configuration argument")                  \
  X(cudaErrorInvalidPitchValue, 12, "invalid pitch argument")                            \
  X(cudaErrorInvalidSymbol, 13, "invalid device symbol")                                 \
  X(cudaErrorInvalidHostPointer, 16, "")                                                 \
  X(cudaErrorInvalidDevicePointer, 17, "invalid device pointer")                         \
  X(cudaErrorInvalidTexture, 18, "")                                                     \
  X(cudaErrorInvalidTextureBinding, 19, "")                                              \
  X(cudaErrorInvalidChannelDescriptor, 20, "")                                           \
  X(cudaErrorInvalidMemcpyDirection, 21, "invalid direction of a copy")                  \
  X(cudaErrorAddressOfConstant, 22, "")                                                  \
  X(cudaErrorTextureFetchFailed, 23, "")                                                 \
  X(cudaErrorTextureNotBound, 24, "")                                                    \
  X(cudaErrorSynchronizationError, 25, "")                                               \
  X(cudaErrorInvalidFilterSetting, 26, "")                                               \
  X(cudaErrorInvalidNormSetting, 27, "")                                                 \
  X(cudaErrorMixedDeviceExecution, 28, "")                                               \
  X(cudaErrorNotYetImplemented, 31, "")                                                  \
  X(cudaErrorMemoryValueTooLarge, 32, "")                                                \
  X(cudaErrorStubLibrary, 34, "the driver is a stub")                                    \
  X(cudaErrorInsufficientDriver, 35, "the driver is too old")                            \
  X(cudaErrorCallRequiresNewerDriver, 36, "the call needs a newer driver")               \
  X(cudaErrorInvalidSurface, 37, "")                                                     \
  X(cudaErrorDuplicateVariableName, 43, "")                                              \
  X(cudaErrorDuplicateTextureName, 44, "")                                               \
  X(cudaErrorDuplicateSurfaceName, 45, "")                                               \
  X(cudaErrorDevicesUnavailable, 46, "the devices are busy")                             \
  X(cudaErrorIncompatibleDriverContext, 49, "")                                          \
  X(cudaErrorMissingConfiguration, 52, "a kernel was called without a launch")           \
  X(cudaErrorPriorLaunchFailure, 53, "")                                                 \
  X(cudaErrorLaunchMaxDepthExceeded, 65, "")                                             \
  X(cudaErrorLaunchFileScopedTex, 66, "")                                                \
  X(cudaErrorLaunchFileScopedSurf, 67, "")                                               \
  X(cudaErrorSyncDepthExceeded, 68, "")                                                  \
  X(cudaErrorLaunchPendingCountExceeded, 69, "")                                         \
  X(cudaErrorInvalidDeviceFunction, 98, "invalid device function")                       \
  X(cudaErrorNoDevice, 100, "there is no device")                                        \
  X(cudaErrorInvalidDevice, 101, "invalid device ordinal")                               \
  X(cudaErrorDeviceNotLicensed, 102, "")                                                 \
  X(cudaErrorSoftwareValidityNotEstablished, 103, "")                                    \
  X(cudaErrorStartupFailure, 127, "")                                                    \
  X(cudaErrorInvalidKernelImage, 200, "invalid kernel image")                            \
  X(cudaErrorDeviceUninitialized, 201, "there is no context")                            \
  X(cudaErrorMapBufferObjectFailed, 205, "")                                             \
  X(cudaErrorUnmapBufferObjectFailed, 206, "")                                           \
  X(cudaErrorArrayIsMapped, 207, "")                                                     \
  X(cudaErrorAlreadyMapped, 208, "")                                                     \
  X(cudaErrorNoKernelImageForDevice, 209, "there is no code for this device")            \
  X(cudaErrorAlreadyAcquired, 210, "")                                                   \
  X(cudaErrorNotMapped, 211, "")                                                         \
  X(cudaErrorNotMappedAsArray, 212, "")                                                  \
  X(cudaErrorNotMappedAsPointer, 213, "")                                                \
  X(cudaErrorECCUncorrectable, 214, "the memory is damaged")                             \
  X(cudaErrorUnsupportedLimit, 215, "unsupported limit")                                 \
  X(cudaErrorDeviceAlreadyInUse, 216, "")                                                \
  X(cudaErrorPeerAccessUnsupported, 217, "the devices cannot be peers")                  \
  X(cudaErrorInvalidPtx, 218, "invalid PTX")                                             \
  X(cudaErrorInvalidGraphicsContext, 219, "")                                            \
  X(cudaErrorNvlinkUncorrectable, 220, "")                                               \
  X(cudaErrorJitCompilerNotFound, 221, "there is no compiler for PTX")                   \
  X(cudaErrorUnsupportedPtxVersion, 222, "the PTX is too new")                           \
  X(cudaErrorJitCompilationDisabled, 223, "")                                            \
  X(cudaErrorUnsupportedExecAffinity, 224, "")                                           \
  X(cudaErrorUnsupportedDevSideSync, 225, "")                                            \
  X(cudaErrorContained, 226, "")                                                         \
  X(cudaErrorInvalidSource, 300, "invalid source")                                       \
  X(cudaErrorFileNotFound, 301, "file not found")                                        \
  X(cudaErrorSharedObjectSymbolNotFound, 302, "")                                        \
  X(cudaErrorSharedObjectInitFailed, 303, "")                                            \
  X(cudaErrorOperatingSystem, 304, "a system call failed")                               \
  X(cudaErrorInvalidResourceHandle, 400, "invalid resource handle")                      \
  X(cudaErrorIllegalState, 401, "illegal state")                                         \
  X(cudaErrorLossyQuery, 402, "")                                                        \
  X(cudaErrorSymbolNotFound, 500, "symbol not found")                                    \
  X(cudaErrorNotReady, 600, "device not ready")                                          \
  X(cudaErrorIllegalAddress, 700, "illegal memory access")                               \
  X(cudaErrorLaunchOutOfResources, 701, "the launch needs too many resources")           \
  X(cudaErrorLaunchTimeout, 702, "the launch timed out")                                 \
  X(cudaErrorLaunchIncompatibleTexturing, 703, "")                                       \
  X(cudaErrorPeerAccessAlreadyEnabled, 704, "peer access is on already")                 \
  X(cudaErrorPeerAccessNotEnabled, 705, "peer access is off")                            \
  X(cudaErrorSetOnActiveProcess, 708, "")                                                \
  X(cudaErrorContextIsDestroyed, 709, "the context is gone")                             \
  X(cudaErrorAssert, 710, "device-side assert triggered")                                \
  X(cudaErrorTooManyPeers, 711, "")                                                      \
  X(cudaErrorHostMemoryAlreadyRegistered, 712, "the memory is registered already")       \
  X(cudaErrorHostMemoryNotRegistered, 713, "the memory is not registered")               \
  X(cudaErrorHardwareStackError, 714, "stack error")                                     \
  X(cudaErrorIllegalInstruction, 715, "illegal instruction")                             \
  X(cudaErrorMisalignedAddress, 716, "misaligned address")                               \
  X(cudaErrorInvalidAddressSpace, 717, "invalid address space")                          \
  X(cudaErrorInvalidPc, 718, "invalid program counter")                                  \
  X(cudaErrorLaunchFailure, 719, "unspecified launch failure")                           \
  X(cudaErrorCooperativeLaunchTooLarge, 720, "too many blocks to run at once")           \
  X(cudaErrorTensorMemoryLeak, 721, "")                                                  \
  X(cudaErrorNotPermitted, 800, "operation not permitted")                               \
  X(cudaErrorNotSupported, 801, "operation not supported")                               \
  X(cudaErrorSystemNotReady, 802, "the system is not ready")                             \
  X(cudaErrorSystemDriverMismatch, 803, "the driver's parts do not match")               \
  X(cudaErrorCompatNotSupportedOnDevice, 804, "the device has no forward compatibility") \
  X(cudaErrorMpsConnectionFailed, 805, "")                                               \
  X(cudaErrorMpsRpcFailure, 806, "")                                                     \
  X(cudaErrorMpsServerNotReady, 807, "")                                                 \
  X(cudaErrorMpsMaxClientsReached, 808, "")                                              \
  X(cudaErrorMpsMaxConnectionsReached, 809, "")                                          \
  X(cudaErrorMpsClientTerminated, 810, "")                                               \
  X(cudaErrorCdpNotSupported, 811, "")                                                   \
  X(cudaErrorCdpVersionMismatch, 812, "")                                                \
  X(cudaErrorStreamCaptureUnsupported, 900, "")                                          \
  X(cudaErrorStreamCaptureInvalidated, 901, "")                                          \
  X(cudaErrorStreamCaptureMerge, 902, "")                                                \
  X(cudaErrorStreamCaptureUnmatched, 903, "")                                            \
  X(cudaErrorStreamCaptureUnjoined, 904, "")                                             \
  X(cudaErrorStreamCaptureIsolation, 905, "")                                            \
  X(cudaErrorStreamCaptureImplicit, 906, "")                                             \
  X(cudaErrorCapturedEvent, 907, "")                                                     \
  X(cudaErrorStreamCaptureWrongThread, 908, "")                                          \
  X(cudaErrorTimeout, 909, "")                                                           \
  X(cudaErrorGraphExecUpdateFailure, 910, "")                                            \
  X(cudaErrorExternalDevice, 911, "")                                                    \
  X(cudaErrorInvalidClusterSize, 912, "")                                                \
  X(cudaErrorFunctionNotLoaded, 913, "")                                                 \
  X(cudaErrorInvalidResourceType, 914, "")                                               \
  X(cudaErrorInvalidResourceConfiguration, 915, "")                                      \
  X(cudaErrorUnknown, 999, "unknown error")                                              \
  X(cudaErrorApiFailureBase, 10000, "")

typedef enum cudaError {
#define CUWHEEL_ERROR(name, number, text) name = number,
  CUWHEEL_ERRORS(CUWHEEL_ERROR)
#undef CUWHEEL_ERROR
} cudaError_t;
