// A point or a direction in space.

struct Point {
  f64 x, y, z;

  __device__ Point operator+(Point other) const { return {x + other.x, y + other.y, z + other.z}; }
  __device__ Point operator-(Point other) const { return {x - other.x, y - other.y, z - other.z}; }
  __device__ Point operator*(f64 factor) const { return {x * factor, y * factor, z * factor}; }
  __device__ f64 dot(Point other) const { return x * other.x + y * other.y + z * other.z; }
  __device__ Point cross(Point other) const { return {y * other.z - z * other.y, z * other.x - x * other.z, x * other.y - y * other.x}; }
};
