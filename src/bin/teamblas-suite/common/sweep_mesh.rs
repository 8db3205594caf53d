//! FEMSWEEP's mesh: a cube of elements along a Hilbert curve, with its faces and wavefronts.

use teamblas::Result;

use super::point::Point;
use super::{Vector, fill};

pub type Place = [usize; 3];

/// The places of the elements of a cube of side `n`, in the order of the generalised Hilbert curve.
pub fn hilbert(n: usize) -> Vec<Place> {
    let mut places = Vec::with_capacity(n.pow(3));
    let axes = [0, 1, 2].map(|r| Point([0, 1, 2].map(|s| if r == s { n as f64 } else { 0.0 })));
    walk(Point([0.0; 3]), axes, &mut places);
    places
}

/// Covers the box that three vectors span from the cell `p`. All coordinates are whole numbers.
fn walk(p: Point<f64>, [a, b, c]: [Point<f64>; 3], places: &mut Vec<Place>) {
    let len = |v: Point<f64>| v.0.iter().sum::<f64>().abs() as usize;
    let unit = |v: Point<f64>| Point(v.0.map(|x| x.clamp(-1.0, 1.0)));
    if [a, b, c].iter().filter(|&&v| len(v) == 1).count() >= 2 {
        let along = [b, c].into_iter().find(|&v| len(v) > 1).unwrap_or(a);
        return places.extend(
            (0..len(along)).map(|i| (p + unit(along).times(i as f64)).0.map(|x| x as usize)),
        );
    }
    let [(a1, a2), (b1, b2), (c1, c2)] = [a, b, c].map(|v| {
        let half = len(v) / 2;
        let first = unit(v).times((half + usize::from(half % 2 == 1 && len(v) > 2)) as f64);
        (first, v - first)
    });
    let (back, a_end, b_end, c_end) =
        (|v: Point<f64>| v.times(-1.0), a - unit(a), b1 - unit(b), c - unit(c));
    let boxes = if 2 * len(a) > 3 * len(b).max(len(c)) {
        vec![(p, [a1, b, c]), (p + a1, [a2, b, c])]
    } else if 3 * len(b) > 4 * len(c) {
        vec![(p, [b1, c, a1]), (p + b1, [a, b2, c]), (p + a_end + b_end, [back(b1), c, back(a2)])]
    } else if 3 * len(c) > 4 * len(b) {
        vec![
            (p, [c1, a1, b]),
            (p + c1, [a, b, c2]),
            (p + a_end + c1 - unit(c), [back(c1), back(a2), b]),
        ]
    } else {
        vec![
            (p, [b1, c1, a1]),
            (p + b1, [c, a1, b2]),
            (p + b_end + c_end, [a, back(b1), back(c2)]),
            (p + a_end + b1 + c_end, [back(c), back(a2), b2]),
            (p + a_end + b_end, [back(b1), c1, back(a2)]),
        ]
    };
    boxes.into_iter().for_each(|(start, axes)| walk(start, axes, places));
}

/// The corners of face `2 * axis + end`.
const CORNERS: [[usize; 4]; 6] =
    [[0, 2, 4, 6], [1, 3, 5, 7], [0, 1, 4, 5], [2, 3, 6, 7], [0, 1, 2, 3], [4, 5, 6, 7]];

pub const ANGLES: usize = 72;

/// Whether an angle runs down each axis. It is one of twelve azimuths on one of six polar levels.
fn runs_down(angle: usize) -> [bool; 3] {
    [(3..9).contains(&(angle % 12)), angle % 12 >= 6, angle < 36]
}

/// Upstream's tables for a cube of side `n`. An interior face f has the *sides* 2 f and 2 f + 1.
///
/// 0. For each of an element's six faces, its own side of that, or -1 on the boundary.
/// 1. For each side, the four unknowns on it, each as 8 times its element plus its corner.
/// 2. For each angle and each face of each element, whether the flow comes in there.
/// 3. For each angle, the elements in upwind order.
/// 4. For each angle, where its wavefronts start in that order, and where the last ends.
pub fn tables(n: usize) -> Result<Vec<Vector<i32>>> {
    let (places, index) = (hilbert(n), |[i, j, k]: Place| i + n * (j + n * k));
    let (mut elements, mut faces, mut unknowns) =
        (vec![0; places.len()], vec![-1; 6 * places.len()], Vec::new());
    places.iter().enumerate().for_each(|(element, &place)| elements[index(place)] = element);
    for (element, place) in places.iter().enumerate() {
        // Faces are numbered as they are first met.
        for face in [4, 2, 1, 3, 0, 5] {
            let mut beyond = *place;
            beyond[face / 2] = (beyond[face / 2] + 2 * (face % 2)).wrapping_sub(1);
            if beyond[face / 2] < n && elements[index(beyond)] > element {
                for (element, face) in [(element, face), (elements[index(beyond)], face ^ 1)] {
                    faces[6 * element + face] = unknowns.len() as i32 / 4;
                    unknowns.extend(CORNERS[face].map(|corner| (8 * element + corner) as i32));
                }
            }
        }
    }
    let (mut inflows, mut orders, mut waves) = (Vec::new(), Vec::new(), Vec::new());
    for down in (0..ANGLES).map(runs_down) {
        inflows
            .extend((0..faces.len()).map(|face| i32::from(down[face % 6 / 2] == (face % 2 == 1))));
        let distance = |&element: &i32| {
            let steps = places[element as usize].iter().zip(down);
            steps.map(|(&at, down)| if down { n - 1 - at } else { at }).sum::<usize>()
        };
        let mut order = Vec::from_iter(0..places.len() as i32);
        order.sort_by_cached_key(distance);
        waves.extend(
            (0..3 * n - 1).map(|wave| order.partition_point(|own| distance(own) < wave) as i32),
        );
        orders.extend(order);
    }
    [faces, unknowns, inflows, orders, waves]
        .map(|table| fill::collect(table.len(), table))
        .into_iter()
        .collect()
}

#[test]
fn the_curve_visits_every_cell_once() {
    for n in 1..=16 {
        let mut places = hilbert(n);
        let steps = places
            .windows(2)
            .map(|pair| (0..3).map(|r| pair[0][r].abs_diff(pair[1][r])).sum::<usize>());
        assert!(n % 2 == 1 || steps.max() == Some(1), "side {n}");
        places.sort();
        assert_eq!(places, Vec::from_iter((0..n * n * n).map(|i| [i / n / n, i / n % n, i % n])));
    }
}
