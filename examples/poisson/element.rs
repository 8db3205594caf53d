//! The two reference elements, with nodes in Gmsh's order.

#[derive(Clone)]
pub struct Element {
    pub name: &'static str,
    pub nodes: usize,
    pub faces: &'static [&'static [usize]],
    /// One for each quadrature point.
    pub weights: Vec<f64>,
    /// The shape functions, by point and node.
    pub values: Vec<f64>,
    /// Their gradients, by point, node and direction.
    pub gradients: Vec<f64>,
}

impl Element {
    /// Linear, with one point.
    pub fn tet4() -> Self {
        Self {
            name: "tet4",
            nodes: 4,
            faces: &[&[0, 1, 2], &[0, 1, 3], &[0, 2, 3], &[1, 2, 3]],
            weights: vec![1.0 / 6.0],
            values: vec![0.25; 4],
            gradients: [[-1.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].concat(),
        }
    }

    /// Trilinear, with 2 x 2 x 2 Gauss points.
    pub fn hex8() -> Self {
        let square = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
        let corners = [-1.0, 1.0].map(|z| square.map(|[x, y]| [x, y, z])).concat();
        let (mut values, mut gradients) = (Vec::new(), Vec::new());
        for point in &corners {
            for node in &corners {
                let [x, y, z] = [0, 1, 2].map(|i| (1.0 + node[i] * point[i] / 3_f64.sqrt()) / 2.0);
                values.push(x * y * z);
                gradients
                    .extend([node[0] * y * z, x * node[1] * z, x * y * node[2]].map(|g| g / 2.0));
            }
        }
        Self {
            name: "hex8",
            nodes: 8,
            faces: &[
                &[0, 1, 2, 3],
                &[4, 5, 6, 7],
                &[0, 1, 5, 4],
                &[1, 2, 6, 5],
                &[2, 3, 7, 6],
                &[3, 0, 4, 7],
            ],
            weights: vec![1.0; 8],
            values,
            gradients,
        }
    }
}
