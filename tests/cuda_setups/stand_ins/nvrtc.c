/* Stands in for NVRTC of version MAJOR.MINOR. Like the real one, it needs a second library, which it opens by name. */

#include <dlfcn.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

int nvrtcVersion(int *major, int *minor) { return *major = MAJOR, *minor = MINOR, 0; }

#if MAJOR >= 11
static const int known[] = {MAJOR < 13 ? 70 : 75, 80, 90};
int nvrtcGetNumSupportedArchs(int *count) { return *count = sizeof known / sizeof *known, 0; }
int nvrtcGetSupportedArchs(int *list) { return memcpy(list, known, sizeof known), 0; }

int nvrtcCreateProgram(const void **program) { return *program = known, 0; }
int nvrtcDestroyProgram(void) { return 0; }
int nvrtcCompileProgram(void) {
  enum { BUILTIN_OPERATION_FAILURE = 7 };
  char builtins[64];
  snprintf(builtins, sizeof builtins, "libnvrtc-builtins.so.%d.%d", MAJOR, MINOR);
  return dlopen(builtins, RTLD_NOW) ? 0 : BUILTIN_OPERATION_FAILURE;
}

#define EMPTY(output)                                                                               \
  int nvrtcGet##output##Size(void *program, size_t *size) { return (void)program, *size = 1, 0; } \
  int nvrtcGet##output(void *program, char *bytes) { return (void)program, *bytes = 0; }
EMPTY(ProgramLog)
EMPTY(CUBIN)
EMPTY(PTX)
#endif
