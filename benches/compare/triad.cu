// The memory ceiling: two arrays read and one written, 16 bytes to a thread.
extern "C" __global__ void triad(const double2* a, const double2* b, double2* c) {
  size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  c[i] = {a[i].x + b[i].x, a[i].y + b[i].y};
}
