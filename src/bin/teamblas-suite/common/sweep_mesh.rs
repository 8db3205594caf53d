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

/// For each element and each face `2 * axis + end`: the neighbour or -1, and the neighbour's side of
/// their face as `2 * face + side`. Faces are numbered as they are first met.
pub fn faces(n: usize, places: &[Place]) -> Result<Vector<i32>> {
    let (index, mut elements) = (|[i, j, k]: Place| i + n * (j + n * k), vec![0; places.len()]);
    places.iter().enumerate().for_each(|(element, &place)| elements[index(place)] = element);
    let (mut table, mut count) = (vec![[[-1; 2]; 6]; places.len()], 0);
    for (element, place) in places.iter().enumerate() {
        for face in [4, 2, 1, 3, 0, 5] {
            let mut beyond = *place;
            beyond[face / 2] = (beyond[face / 2] + 2 * (face % 2)).wrapping_sub(1);
            if let Some(other) = (beyond[face / 2] < n)
                .then(|| elements[index(beyond)])
                .filter(|&other| other > element)
            {
                table[element][face] = [other as i32, 2 * count + 1];
                table[other][face ^ 1] = [element as i32, 2 * count];
                count += 1;
            }
        }
    }
    fill::collect(12 * places.len(), table.into_iter().flatten().flatten())
}

/// The steps from the corner at which an octant enters. Its bits say which axes it runs down.
fn distance(n: usize, octant: usize, place: Place) -> usize {
    (0..3).map(|axis| if octant >> axis & 1 == 1 { n - 1 - place[axis] } else { place[axis] }).sum()
}

/// For each octant, the elements in upwind order.
pub fn orders(n: usize, places: &[Place]) -> Result<Vector<i32>> {
    let order = |octant| {
        let mut elements = Vec::from_iter(0..places.len() as i32);
        elements.sort_by_key(|&element| distance(n, octant, places[element as usize]));
        elements
    };
    fill::collect(8 * places.len(), (0..8).flat_map(order))
}

/// The part of any octant's order that each wavefront is.
pub fn wavefronts(n: usize) -> Vec<std::ops::Range<usize>> {
    let (mut lengths, mut end) = (vec![0; 3 * n - 2], 0);
    (0..n.pow(3)).for_each(|i| lengths[i % n + i / n % n + i / n / n] += 1);
    let next = |len: usize| {
        end += len;
        end - len..end
    };
    lengths.into_iter().map(next).collect()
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
