/* Stands in for the driver of CUDA version VERSION, with two devices of architecture CARD. Its memory is the host's and
 * its kernels do nothing. It counts what it is asked for, and any call in the wrong context or on a destroyed stream. */

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { INVALID_CONTEXT = 201 };
enum { FAULTS, LIVE, BYTES, LAUNCHES, CLEARINGS, COUNTERS };
static long counters[COUNTERS];
long stand_in_count(int counter) { return counters[counter]; }

/* A context is its device's number plus 1. Every other handle points to its context, or to 0 once it is destroyed. */
typedef intptr_t Context, *Handle;
static _Thread_local Context current, below[8];
static _Thread_local int depth;
static _Thread_local int mode;

static int use(Handle handle) {
  if (current != 0 && (handle == NULL || *handle == current)) return 0;
  counters[FAULTS]++;
  return INVALID_CONTEXT;
}

static int create(Handle *handle) {
  *handle = malloc(sizeof current), **handle = current, counters[LIVE]++;
  return use(*handle);
}

static int destroy(Handle handle) {
  const int outcome = use(handle);
  *handle = 0, counters[LIVE]--;
  return outcome;
}

int cuInit(void) { return 0; }
int cuDriverGetVersion(int *version) { return *version = VERSION, 0; }
int cuDeviceGetCount(int *count) { return *count = 2, 0; }
int cuDeviceGet(int *device, int ordinal) { return *device = ordinal, 0; }
int cuDeviceGetName(char *name) { return strcpy(name, "stand-in"), 0; }
int cuDeviceGetAttribute(int *value, int attribute) {
  enum { MAJOR = 75, MINOR = 76, SHARED_MEMORY = 97 };
  *value = attribute == MAJOR ? CARD / 10 : attribute == MINOR ? CARD % 10 : attribute == SHARED_MEMORY ? 99 << 10 : 1;
  return 0;
}
int cuDevicePrimaryCtxRetain(Context *context, int device) { return *context = device + 1, counters[LIVE]++, 0; }
int cuDevicePrimaryCtxRelease_v2(void) { return counters[LIVE]--, 0; }
int cuCtxGetCurrent(Context *context) { return *context = current, 0; }
int cuCtxPushCurrent_v2(Context context) { return below[depth++] = current, current = context, 0; }
int cuCtxPopCurrent_v2(Context *context) { return *context = current, current = depth > 0 ? below[--depth] : 0, 0; }
int cuCtxSetCurrent(Context context) { return current = context, 0; }
int cuThreadExchangeStreamCaptureMode(int *other) {
  const int own = mode;
  return mode = *other, *other = own, 0;
}

int cuStreamCreate(Handle *stream) { return create(stream); }
int cuStreamDestroy_v2(Handle stream) { return destroy(stream); }
int cuStreamSynchronize(Handle stream) { return use(stream); }
int cuStreamWaitEvent(Handle stream, Handle event) { return use(stream) | use(event); }
int cuStreamIsCapturing(Handle stream, int *status) { return *status = 0, use(stream); }
int cuEventCreate(Handle *event) { return create(event); }
int cuEventDestroy_v2(Handle event) { return destroy(event); }
int cuEventRecord(Handle event, Handle stream) { return use(stream) | use(event); }
int cuModuleLoadData(Handle *module) { return create(module); }
int cuModuleUnload(Handle module) { return destroy(module); }
int cuModuleGetFunction(Handle *function, Handle module) { return *function = module, use(module); }
int cuFuncSetAttribute(Handle function) { return use(function); }

int cuMemAllocAsync(void **memory, size_t bytes, Handle stream) {
  *memory = malloc(bytes), counters[LIVE]++, counters[BYTES] += bytes;
  return use(stream);
}
/* It is asked for the start and the size of an allocation. */
int cuPointerGetAttributes(unsigned count, int *attributes, void **outputs, void *address) {
  (void)count, (void)attributes;
  return *(void **)outputs[0] = address, *(size_t *)outputs[1] = malloc_usable_size(address), use(NULL);
}
int cuMemFreeAsync(void *memory, Handle stream) { return free(memory), counters[LIVE]--, use(stream); }
int cuMemsetD8Async(void *memory, unsigned char value, size_t bytes, Handle stream) {
  return memset(memory, value, bytes), counters[CLEARINGS]++, use(stream);
}
int cuMemcpyHtoDAsync_v2(void *to, void *from, size_t bytes, Handle stream) { return memcpy(to, from, bytes), use(stream); }
int cuMemcpyDtoHAsync_v2(void *to, void *from, size_t bytes, Handle stream) { return memcpy(to, from, bytes), use(stream); }
int cuMemGetInfo_v2(size_t *unused, size_t *total) { return *unused = *total = 1 << 30, use(NULL); }
int cuMemHostAlloc(void **memory, size_t bytes) { return *memory = malloc(bytes), counters[LIVE]++, use(NULL); }
int cuMemFreeHost(void *memory) { return free(memory), counters[LIVE]--, use(NULL); }

int cuStreamBeginCapture_v2(Handle stream) { return use(stream); }
int cuStreamEndCapture(Handle stream, Handle *graph) { return use(stream) | create(graph); }
int cuGraphInstantiateWithFlags(Handle *instance, Handle graph) { return use(graph) | create(instance); }
int cuGraphLaunch(Handle instance, Handle stream) { return use(instance) | use(stream); }
int cuGraphDestroy(Handle graph) { return destroy(graph); }
int cuGraphExecDestroy(Handle instance) { return destroy(instance); }

/* Only the tests themselves call this, through cudarc. */
int cuCtxSynchronize(void) { return use(NULL); }

#if VERSION >= 11080 && !defined(INCOMPLETE)
struct Launch {
  unsigned sizes[7];
  Handle stream;
};
int cuLaunchKernelEx(struct Launch *launch, Handle function) { return counters[LAUNCHES]++, use(launch->stream) | use(function); }
#endif
#if VERSION >= 12000
int cuCtxGetId(Context context, uint64_t *id) { return *id = context, 0; }
#endif

#define UNEXPECTED(function) \
  int function(void) { return counters[FAULTS]++, 1; }
UNEXPECTED(cuEventSynchronize)
UNEXPECTED(cuGraphRetainUserObject)
UNEXPECTED(cuMemAlloc_v2)
UNEXPECTED(cuMemFree_v2)
UNEXPECTED(cuStreamGetCaptureInfo_v2)
UNEXPECTED(cuUserObjectCreate)
UNEXPECTED(cuUserObjectRelease)
