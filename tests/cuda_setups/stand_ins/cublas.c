/* Stands in for cuBLAS. It counts the handles that are made, and multiplies nothing. */

static long handles;
long stand_in_handles(void) { return handles; }

int cublasCreate_v2(void **handle) { return *handle = &handles, handles++, 0; }
int cublasSetStream_v2(void) { return 0; }
int cublasSetWorkspace_v2(void) { return 0; }
int cublasGemmBatchedEx(void) { return 0; }
int cublasGemmStridedBatchedEx(void) { return 0; }
