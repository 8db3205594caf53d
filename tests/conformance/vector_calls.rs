//! The batch calls that a solver needs round a chain.

use teamblas::{
    Array, C64, Executor, IndexMap, Result, entrywise_product, fill, gather, scatter_add,
};

use crate::harness::{Group, add_tests, assert_refused};

pub fn add<E: Executor>(group: &mut Group<E>) {
    add_tests!(
        group: fill_replaces_just_its_view,
        an_entrywise_product_takes_any_layouts,
        gather_and_scatter_follow_the_map,
        vector_calls_refuse_wrong_sizes,
    );
}

fn fill_replaces_just_its_view(exec: &impl Executor) -> Result<()> {
    let mut x = Array::from_slice(exec, &[f64::NAN; 6], (2, [3]))?;
    fill(exec, Array::from_slice(exec, &[1.0, 2.0], (2, []))?.view(), x.view_mut())?;
    fill(exec, -0.0, x.view_mut().slice(1, 1..2)?)?;
    assert!(
        x.to_vec()?
            .into_iter()
            .map(f64::to_bits)
            .eq([1.0, -0.0, 1.0, 2.0, -0.0, 2.0].map(f64::to_bits))
    );

    let mut long = Array::<f32, _, _>::zeros(exec, [3_000_001])?;
    fill(exec, 0.5, long.view_mut())?;
    assert!(long.to_vec()?.iter().all(|&x| x == 0.5));
    Ok(())
}

fn an_entrywise_product_takes_any_layouts(exec: &impl Executor) -> Result<()> {
    let host = Vec::from_iter((0..6 * 41).map(|e| C64::new(e.into(), f64::from(e % 7) - 3.0)));
    let (x, y) = (
        Array::from_slice(exec, &host, (41, [2, 3]))?,
        Array::from_slice(exec, &host[9..15], [3, 2])?,
    );
    let mut z = Array::from_slice(exec, &[C64::from(f64::NAN); 6 * 41], (41, [2, 3]))?;
    entrywise_product(exec, x.view(), y.view().t().conj(), z.view_mut())?;
    let factors = [9, 11, 13, 10, 12, 14].map(|e| host[e].conj());
    assert_eq!(
        z.to_vec()?,
        Vec::from_iter(host.iter().zip(factors.iter().cycle()).map(|(x, y)| x * y))
    );

    // A factor of 0 does not hide a NaN.
    let (x, y) = (
        Array::from_slice(exec, &[0.0, f64::NAN], [2])?,
        Array::from_slice(exec, &[f64::NAN, 0.0], [2])?,
    );
    let mut z = Array::<f64, _, _>::zeros(exec, [2])?;
    entrywise_product(exec, x.view(), y.view(), z.view_mut())?;
    assert!(z.to_vec()?.iter().all(|z| z.is_nan()));
    Ok(())
}

fn gather_and_scatter_follow_the_map(exec: &impl Executor) -> Result<()> {
    let map = IndexMap::from_indices(exec, &[0, 1, 1, -1], (2, [2]), 3)?
        .with_signs(exec, &[1, 1, -1, 1])?;
    // The second round finds each kernel among those that the map keeps.
    for _ in 0..2 {
        let (mut vector, mut items) = (
            Array::from_slice(exec, &[1.0, 2.0, 4.0], [3])?,
            Array::<f64, _, _>::zeros(exec, (2, [2]))?,
        );
        gather(exec, &map, vector.view(), items.view_mut())?;
        scatter_add(exec, &map, items.view(), vector.view_mut())?;
        assert_eq!(
            (items.to_vec()?, vector.to_vec()?),
            (vec![1.0, 2.0, -2.0, 0.0], vec![2.0, 6.0, 4.0])
        );

        let (vector, mut items) = (
            Array::from_slice(exec, &[1.0, 2.0, 4.0], [3])?,
            Array::<f32, _, _>::zeros(exec, (2, [2]))?,
        );
        gather(exec, &map, vector.view(), items.view_mut())?;
        assert_eq!(items.to_vec()?, [1.0, 2.0, -2.0, 0.0]);

        let field = Array::from_slice(exec, &[1.0, 2.0, 4.0, 10.0, 20.0, 40.0], [2, 3])?;
        let mut items = Array::<f64, _, _>::zeros(exec, (2, [2, 2]))?;
        gather(exec, &map, field.view().t(), items.view_mut())?;
        assert_eq!(items.to_vec()?, [1.0, 10.0, 2.0, 20.0, -2.0, -20.0, 0.0, 0.0]);
    }
    Ok(())
}

fn vector_calls_refuse_wrong_sizes(exec: &impl Executor) -> Result<()> {
    let (map, two) =
        (IndexMap::new(exec, &[0, 1], (1, [2]), 2)?, Array::from_slice(exec, &[1.0; 2], [2])?);
    let mut three = Array::from_slice(exec, &[7.0; 3], (1, [3]))?;
    assert_refused!(
        entrywise_product(exec, two.view(), two.view(), three.view_mut()),
        Shape,
        "operand z"
    );
    assert_refused!(fill(exec, two.view(), three.view_mut()), Shape, "one number for each item");
    assert_refused!(
        gather(exec, &map, two.view(), three.view_mut()),
        Shape,
        "gather",
        "items",
        "[2]"
    );
    assert_refused!(
        scatter_add(exec, &map, two.view(), three.view_mut().reshape([3])?),
        Shape,
        "scatter_add",
        "vector"
    );
    assert_eq!(three.to_vec()?, [7.0; 3]);
    Ok(())
}
