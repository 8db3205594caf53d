//! An ideal gas. A state has five entries: the density, three of momentum, and the total energy.

use teamblas::Item;

/// The ratio of the specific heats.
pub const GAMMA: f64 = 1.4;

/// The velocity and the pressure.
fn primitives(state: Item<f64>) -> [Item<f64>; 2] {
    let (density, momentum, energy) = (state.index(0, 0), state.slice(0, 1..4), state.index(0, 4));
    let velocity = momentum * (1.0 / density);
    [velocity, (GAMMA - 1.0) * (energy - 0.5 * momentum.dot(velocity))]
}

/// The flux of a state along an axis.
pub fn flux(state: Item<f64>, axis: usize) -> Item<f64> {
    let [velocity, pressure] = primitives(state);
    let along = velocity.index(0, axis);
    let mut flux = [0, 1, 2, 3, 4].map(|entry| state.index(0, entry) * along);
    flux[1 + axis] = flux[1 + axis] + pressure;
    flux[4] = flux[4] + pressure * along;
    state.chain().stack(0, flux)
}

/// The speed of the fastest wave along each axis.
pub fn wave_speeds(state: Item<f64>) -> Item<f64> {
    let [velocity, pressure] = primitives(state);
    velocity.abs() + (GAMMA * pressure * (1.0 / state.index(0, 0))).sqrt()
}

/// Fails the cell unless the state is that of a gas.
pub fn checked(state: Item<f64>) -> Item<f64> {
    let least = state.index(0, 0).min(primitives(state)[1]);
    least.greater(0.0).require("the density or the pressure is not positive");
    state
}

/// Rusanov's upwind flux along an axis, through a face whose outward `normal` is 1 or -1.
pub fn upwind<'c>([inside, outside, normal]: [Item<'c, f64>; 3], axis: usize) -> Item<'c, f64> {
    let speed = wave_speeds(inside).index(0, axis).max(wave_speeds(outside).index(0, axis));
    0.5 * (flux(inside, axis) + flux(outside, axis) + normal * speed * (inside - outside))
}
