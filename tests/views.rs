//! Seeded properties of views, against a model that lists the position of every element.

use std::collections::BTreeSet;

use fastrand::Rng;
use teamblas::{C64, ErrorKind, Result, View, ViewMut};

/// All indices within `extents`, in row-major order.
fn indices(extents: &[usize]) -> Vec<Vec<usize>> {
    extents.iter().fold(vec![vec![]], |shorter, &len| {
        shorter.iter().flat_map(|start| (0..len).map(move |i| [start, &[i][..]].concat())).collect()
    })
}

fn extents_of(view: &View<f64>) -> Vec<usize> {
    (0..).map_while(|axis| view.extent(axis)).collect()
}

#[test]
fn a_strided_view_is_accepted_exactly_when_it_is_in_bounds_and_writable_only_if_it_never_repeats() {
    let mut rng = Rng::with_seed(1);
    let mut data: Vec<_> = (0..40).map(f64::from).collect();
    let (mut readable, mut writable) = (0, 0);
    for _ in 0..30_000 {
        let extents: Vec<_> = (0..rng.usize(0..=4)).map(|_| rng.usize(1..=4)).collect();
        let mut stride = || match rng.u8(0..20) {
            0 => rng.choice([isize::MIN, isize::MAX, 1 << 62, -(1 << 62)]).unwrap(),
            _ => rng.isize(-9..=9),
        };
        let strides: Vec<_> = extents.iter().map(|_| stride()).collect();
        let offset = rng.usize(0..44);
        let position = |index: &Vec<usize>| -> i128 {
            index.iter().zip(&strides).map(|(&i, &stride)| i as i128 * stride as i128).sum::<i128>()
                + offset as i128
        };
        let positions: Vec<_> = indices(&extents).iter().map(position).collect();
        let in_bounds = positions.iter().all(|at| (0..40).contains(at));

        match View::strided(&data, offset, &extents[..], &strides) {
            Ok(view) => {
                assert_eq!(
                    view.to_vec().unwrap(),
                    positions.iter().map(|&at| at as f64).collect::<Vec<_>>()
                );
                readable += 1;
            }
            Err(error) => assert!(!in_bounds, "{error}"),
        }
        if ViewMut::strided(&mut data, offset, &extents[..], &strides).is_ok() {
            assert!(
                in_bounds && positions.iter().collect::<BTreeSet<_>>().len() == positions.len()
            );
            writable += 1;
        }
    }
    assert!(readable > writable && writable > 5000, "{readable} readable, {writable} writable");
}

/// Changes the view at random, and gives the index that each new index had before.
type Change<'a> = (View<'a, f64>, Box<dyn Fn(Vec<usize>) -> Vec<usize>>);

fn change<'a>(view: View<'a, f64>, rng: &mut Rng) -> Result<Change<'a>> {
    let extents = extents_of(&view);
    let axis = rng.usize(0..extents.len().max(1));
    let len = extents.get(axis).copied().unwrap_or(0);
    fn edit(view: View<f64>, edit: impl Fn(&mut Vec<usize>) + 'static) -> Result<Change> {
        Ok((view, Box::new(move |mut index| (edit(&mut index), index).1)))
    }
    match rng.u8(0..8) {
        0 => {
            let start = rng.usize(0..=len / 2);
            edit(view.slice(axis, start..rng.usize(len / 2..=len))?, move |index| {
                index[axis] += start
            })
        }
        1 => {
            let step = rng.choice([-3, -2, -1, 1, 2, 3, isize::MIN, isize::MAX]).unwrap();
            edit(view.step_by(axis, step)?, move |index| {
                let distance = index[axis] * step.unsigned_abs();
                index[axis] = if step < 0 { len - 1 - distance } else { distance };
            })
        }
        2 => {
            let mut order: Vec<_> = (0..extents.len()).collect();
            rng.shuffle(&mut order);
            edit(view.permute(&order)?, move |index| {
                order.iter().zip(index.clone()).for_each(|(&source, i)| index[source] = i)
            })
        }
        3 => {
            let item = rng.usize(0..3);
            edit(view.item(item)?, move |index| index.insert(0, item))
        }
        4 => edit(view.batched()?, |_| ()),
        5 => edit(view.broadcast(axis, 2)?, move |index| _ = index.remove(axis)),
        6 => edit(view.stretch(axis, 3)?, move |index| index[axis] = 0),
        _ => {
            let (mut left, mut target) = (view.len(), Vec::new());
            while left > 1 {
                let factor =
                    (rng.usize(1..=left)..).find(|&factor| left.is_multiple_of(factor)).unwrap();
                target.push(factor);
                left /= factor;
            }
            let (old, new) = (indices(&extents), indices(&target));
            edit(view.reshape(&target[..])?, move |index| {
                *index = old[new.iter().position(|other| other == index).unwrap()].clone()
            })
        }
    }
}

#[test]
fn every_change_of_a_view_moves_its_indices_as_documented() {
    let mut rng = Rng::with_seed(2);
    let data: Vec<_> = (0..120).map(f64::from).collect();
    let mut changes = 0;
    for _ in 0..1500 {
        let mut view = View::new(&data, &[4, 1, 6, 5][..]).unwrap();
        for _ in 0..6 {
            let Ok((changed, source)) = change(view, &mut rng) else { continue };
            let expected: Result<Vec<_>> =
                indices(&extents_of(&changed)).into_iter().map(|i| view.get(source(i))).collect();
            assert_eq!(changed.to_vec().unwrap(), expected.unwrap(), "{view:?} became {changed:?}");
            (view, changes) = (changed, changes + 1);
        }
    }
    assert!(changes > 4000, "{changes}");
}

#[test]
fn reshape_merges_whatever_lines_up_and_refuses_the_rest() -> Result<()> {
    let data: Vec<_> = (0..48).map(f64::from).collect();
    let padded = View::new(&data, (2, 3, [2, 4]))?.slice(3, ..3)?;
    assert_eq!(padded.reshape((6, [2, 3]))?.to_vec()?, padded.to_vec()?);
    assert_eq!(padded.reshape([12, 3])?.stride(0), Some(4));
    assert_eq!(padded.reshape((6, [6])).unwrap_err().kind(), ErrorKind::Strides);
    assert_eq!(padded.reshape([35]).unwrap_err().kind(), ErrorKind::Shape);
    Ok(())
}

#[test]
fn transposing_follows_the_rank() -> Result<()> {
    let data = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
    let transposed = |extents: &[usize]| {
        let view = View::new(&data[..extents.iter().product()], extents)?.t();
        Ok::<_, teamblas::Error>((extents_of(&view), view.to_vec()?))
    };
    assert_eq!(transposed(&[])?, (vec![], vec![1.0]));
    assert_eq!(transposed(&[3])?, (vec![1, 3], vec![1.0, 2.0, 3.0]));
    assert_eq!(transposed(&[2, 3])?, (vec![3, 2], vec![1.0, 4.0, 2.0, 5.0, 3.0, 6.0]));

    let z = [C64::new(1.0, 2.0), C64::new(3.0, 4.0)];
    assert_eq!(View::new(&z, [2])?.adjoint().get([0, 1])?, C64::new(3.0, -4.0));
    assert_eq!(View::new(&z, [2])?.conj().conj().to_vec()?, z);
    Ok(())
}

#[test]
fn the_halves_of_a_split_can_be_written_at_once() -> Result<()> {
    let mut data = [0.0; 6];
    let (mut left, mut right) = ViewMut::new(&mut data, (2, [3]))?.split_at(1, 1)?;
    std::thread::scope(|scope| {
        scope.spawn(|| left.set([1, 0], 1.0).unwrap());
        scope.spawn(|| right.set([0, 1], 2.0).unwrap());
    });
    assert_eq!(data, [0.0, 0.0, 2.0, 1.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn bad_arguments_are_errors_of_the_right_kind() -> Result<()> {
    use ErrorKind::*;
    let view = View::new(&[0.0; 6], (2, &[3][..]))?;
    let results = [
        (view.item(2), OutOfBounds),
        (view.item(0)?.item(0), Rank),
        (view.slice(1, 2..4), OutOfBounds),
        (view.slice(1, ..=usize::MAX), OutOfBounds),
        (view.slice(2, ..), Rank),
        (view.step_by(0, 0), Strides),
        (view.permute([0, 0]), Rank),
        (view.permute([0]), Rank),
        (view.broadcast(2, 2), Rank),
        (view.broadcast(0, usize::MAX), Overflow),
        (view.batched()?.broadcast(0, 2), Rank),
        (view.batched()?.batched(), Rank),
        (view.stretch(0, 4), Shape),
        (view.slice(0, ..1)?.stretch(0, usize::MAX), Overflow),
        (view.into_static::<2>().map(View::into_dynamic), Rank),
        (view.get([0]).map(|_| view), Rank),
        (view.get([0, 3]).map(|_| view), OutOfBounds),
        (view.broadcast(0, 1 << 58)?.to_vec().map(|_| view), OutOfMemory),
    ];
    for (case, (result, kind)) in results.into_iter().enumerate() {
        assert_eq!(result.map_err(|error| error.kind()).err(), Some(kind), "case {case}");
    }
    Ok(())
}

#[test]
fn a_dynamic_item_of_three_axes_transposes_its_last_two() -> Result<()> {
    let values = Vec::from_iter(0..12);
    let turned = View::new(&values, (1, [2, 2, 3]))?.into_dynamic().t();
    assert_eq!(turned.to_vec()?, [0, 3, 1, 4, 2, 5, 6, 9, 7, 10, 8, 11]);
    Ok(())
}
