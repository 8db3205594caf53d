// column.rs on a GPU. A thread first finds the triangles and sides that it needs, and takes each as data,
// so that threads with different ones still run in step.

struct Moments {
  f64 volume;
  Point first;
};

__device__ f64 safe_reciprocal(f64 x) { return x / (x * x + 1e-100); }

struct Halfspace {
  Point normal;
  f64 offset;
  __device__ f64 depth(Point point) const { return normal.dot(point) + offset; }
};

struct Polygon {
  static constexpr int MOST_VERTICES = 12;
  Point* vertices;
  int count;

  __device__ Polygon clipped(Halfspace side, Point* space) const {
    Polygon result{space, 0};
    if (count == 0) return result;
    Point last = vertices[count - 1];
    f64 last_depth = side.depth(last);
#pragma unroll 1
    for (int i = 0; i < count; i++) {
      const Point point = vertices[i];
      const f64 depth = side.depth(point);
      if ((depth < 0) != (last_depth < 0) && result.count < MOST_VERTICES)
        space[result.count++] = point + (last - point) * (depth / (depth - last_depth));
      if (depth >= 0 && result.count < MOST_VERTICES) space[result.count++] = point;
      last = point, last_depth = depth;
    }
    return result;
  }

  // Adds `sign` times the column between the polygon and the surface that is height(point) below it.
  __device__ void add_column(const auto& height, f64 sign, Moments& sum) const {
    if (count < 3) return;
    const auto halfway = [&](Point point) { return Point{point.x, point.y, point.z - 0.5 * height(point)}; };
    f64 f = height(vertices[0]), g = height(vertices[1]);
    Point a = halfway(vertices[0]), b = halfway(vertices[1]);
#pragma unroll 1
    for (int i = 2; i < count; i++) {
      const Point c = halfway(vertices[i]);
      const f64 h = height(vertices[i]), area = sign * 0.5 * (b - a).cross(c - a).z, heights = f + g + h;
      sum.volume += area * heights * (1.0 / 3);
      sum.first = sum.first + (a * (f + heights) + b * (g + heights) + c * (h + heights)) * (area * (1.0 / 12));
      b = c, g = h;
    }
  }
};

template <bool IS_CUBE>
struct Cell {
  static constexpr int ROOF = 32;

  static __device__ f64 above_roof(Point p) { return IS_CUBE ? p.z - 1 : p.x + p.y + p.z - 1; }

  // A bit for each wall that the point is outside, and ROOF if it is below the roof.
  static __device__ int code(Point p) {
    const int far = IS_CUBE ? (p.x > 1) | (p.y > 1) << 1 : p.x + p.y > 1;
    return (p.x < 0) | (p.y < 0) << 1 | (p.z < 0) << 2 | far << 3 | (above_roof(p) < 0) * ROOF;
  }

  static __device__ Halfspace wall(int k) {
    return {{k == 0 ? 1.0 : k == 3 ? -1.0 : 0.0, k == 1 ? 1.0 : k == (IS_CUBE ? 4 : 3) ? -1.0 : 0.0, k == 2 ? 1.0 : 0.0}, k > 2 ? 1.0 : 0.0};
  }

  template <int POINTS, int TRIANGLES>
  static __device__ Moments moments(const Point (&points)[POINTS], const u8 (&triangles)[TRIANGLES][3]) {
    int codes[POINTS];
#pragma unroll
    for (int i = 0; i < POINTS; i++) codes[i] = code(points[i]);
    u32 wanted = 0;
#pragma unroll
    for (int t = 0; t < TRIANGLES; t++) wanted |= ((codes[triangles[t][0]] & codes[triangles[t][1]] & codes[triangles[t][2]]) % ROOF == 0) << t;

    Moments sum{0, {0, 0, 0}};
    Point space[2][Polygon::MOST_VERTICES];
    for (; wanted != 0; wanted &= wanted - 1) {
      int any = 0, all = ROOF, own = 0;
#pragma unroll
      for (int i = 0; i < 3; i++) {
        const int bits = code(space[0][i] = points[triangles[__ffs(wanted) - 1][i]]);
        any |= bits, all &= bits;
      }
      Polygon polygon{space[0], 3};
      for (int walls = any % ROOF; walls != 0; walls &= walls - 1) polygon = polygon.clipped(wall(__ffs(walls) - 1), space[own ^= 1]);
      polygon.add_column([](Point p) { return p.z; }, 1, sum);
      if (all != 0) continue;
      if (any & ROOF) polygon = polygon.clipped({{!IS_CUBE, !IS_CUBE, 1}, -1}, space[own ^ 1]);
      polygon.add_column([](Point p) { return above_roof(p); }, -1, sum);
    }
    return sum;
  }
};

__device__ void store(auto out, i64 item, Moments all) {
  out[4 * item] = all.volume, out[4 * item + 1] = all.first.x, out[4 * item + 2] = all.first.y, out[4 * item + 3] = all.first.z;
}
