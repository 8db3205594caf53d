//! Upstream's way to the moments of an intersection: every triangle is clipped to every side of the cell.

use super::point;

pub type Point = point::Point<f64>;

pub const ORIGIN: Point = point::Point([0.0; 3]);

/// Each side adds at most one vertex to a convex polygon. Any more come from rounding, and are dropped.
pub const MOST_VERTICES: usize = 12;

/// The integrals of 1, and of x, y and z.
#[derive(Clone, Copy, Debug)]
pub struct Moments(pub f64, pub Point);

impl Moments {
    pub const NONE: Self = Self(0.0, ORIGIN);

    pub fn plus(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl From<Moments> for [f64; 4] {
    fn from(Moments(volume, point::Point([x, y, z])): Moments) -> Self {
        [volume, x, y, z]
    }
}

/// Upstream's reciprocal, which is 0 for a flat cell.
#[inline]
pub fn reciprocal(x: f64) -> f64 {
    x / (x * x + 1e-100)
}

struct Polygon([Point; MOST_VERTICES], usize);

impl Polygon {
    /// The part of it where `depth` is not negative.
    #[inline]
    fn clipped(&self, depth: impl Fn([f64; 3]) -> f64) -> Self {
        let mut result = Self([ORIGIN; MOST_VERTICES], 0);
        let mut keep = |point| {
            if result.1 < MOST_VERTICES {
                result.0[result.1] = point;
                result.1 += 1;
            }
        };
        let mut last = self.0[self.1.max(1) - 1];
        for &point in &self.0[..self.1] {
            let [before, own] = [depth(last.0), depth(point.0)];
            if (own < 0.0) != (before < 0.0) {
                keep(point + (last - point).times(own / (own - before)));
            }
            if own >= 0.0 {
                keep(point);
            }
            last = point;
        }
        result
    }

    /// Of the column between it and the floor, by the midpoints of the edges of a fan of triangles.
    #[inline]
    fn column(&self) -> Moments {
        let mut sum = Moments::NONE;
        for i in 2..self.1 {
            let [a, b, c] = [self.0[0], self.0[i - 1], self.0[i]];
            let weight = (b - a).cross(c - a).0[2] * (1.0 / 6.0);
            for point::Point([x, y, z]) in [a + b, b + c, c + a].map(|both| both.times(0.5)) {
                sum =
                    sum.plus(Moments(weight * z, point::Point([x, y, 0.5 * z]).times(weight * z)));
            }
        }
        sum
    }
}

/// The moments of the column under a triangle, within the unit tetrahedron or else a box with these sides.
#[inline]
pub fn column(triangle: [Point; 3], sides: Option<[f64; 3]>) -> Moments {
    let mut polygon = Polygon([ORIGIN; MOST_VERTICES], 3);
    polygon.0[..3].copy_from_slice(&triangle);
    let polygon = polygon.clipped(|[x, _, _]| x).clipped(|[_, y, _]| y).clipped(|[.., z]| z);
    let polygon = match sides {
        Some([long, wide, _]) => polygon.clipped(|[x, ..]| long - x).clipped(|[_, y, _]| wide - y),
        None => polygon.clipped(|[x, y, _]| 1.0 - x - y),
    };
    // The piece above the roof is taken away, and put back flattened onto it. Clipping for the lower piece too could count
    // twice a polygon that lies in the roof's plane.
    let roof = |[x, y, _]: [f64; 3]| sides.map_or(1.0 - x - y, |[.., high]| high);
    let mut upper = polygon.clipped(|point| point[2] - roof(point));
    let Moments(volume, first) = upper.column();
    upper.0[..upper.1].iter_mut().for_each(|point| point.0[2] = roof(point.0));
    polygon.column().plus(Moments(-volume, first.times(-1.0))).plus(upper.column())
}

/// The oracle: the moments of the overlap of two boxes, each given by its least and greatest corner.
#[cfg(test)]
pub fn overlap([one, other]: [[Point; 2]; 2]) -> Moments {
    let low = point::Point([0, 1, 2].map(|r| one[0].0[r].max(other[0].0[r])));
    let high = point::Point([0, 1, 2].map(|r| one[1].0[r].min(other[1].0[r])));
    let volume = (high - low).0.iter().map(|side| side.max(0.0)).product();
    Moments(volume, (low + high).times(0.5 * volume))
}
