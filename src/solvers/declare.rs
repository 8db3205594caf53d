//! The macro that declares a solver.

/// What every file of declarations uses.
pub(super) mod terms {
    pub(crate) use super::declare;
    pub(crate) use crate::descriptor::{Routine, Slot};
    pub(crate) use crate::fused::solver_call::{Part, Plan};
    pub(crate) use crate::fused::solver_rules as rules;
    pub(crate) use crate::ops::Size;
    pub(crate) use crate::{Diagonal, Side, Status, Symmetry, Transpose, Triangle};
}

/// Declares solvers. Each gives a batch function, a method of `Team`, a method of `Item`, and a module of the same name
/// whose `lower` has the checks that all three make. Saved chains name a solver, its options and its inputs as its step
/// has them, and so does the Python package.
///
/// ```text
/// /// The documentation of the batch function.
/// fn cholesky_solve(triangle: Triangle) -> Status {
///     read factor: scalars "factor" = Size::square(factor);
///     update b: scalars "B" = Size::acted_on(Side::Left, factor.rows(), b);
/// }
/// runs(Routine::CholeskySolve, [as_lower(triangle, factor), b]);
/// /// The documentation of the step.
/// step(factor[2], b[2]) -> Self = |[_, x]| x.solving(|| factor.cholesky_product(triangle), b);
/// ```
///
/// - The options in brackets come first among the parameters, and the operands follow in their order.
/// - An operand is a view to `read`, `write` or `update`, or else one number: a `number`, or a `factor`, which is 1 in a
///   chain. It holds `scalars`, `reals` or `indices`, has a name for messages, and must have the given
///   [`Size`](crate::ops::Size). There, and in `runs`, the name of an operand stands for its `Slot`.
/// - An optional `work { name: content = size; }` lists matrices that the backend provides for each item.
/// - `runs` names the routine, and turns the options into the strides of its slots.
/// - `step` lists the operands that a chain passes, each with the axes of one of a stack; the first is `self`. The pattern
///   binds all operands as they are afterwards. The expression picks the results, and gives them their derivatives.
macro_rules! declare {
    ($(
        $(#[$doc:meta])*
        fn $name:ident($($option:ident: $Option:ty),*) -> $Output:ty {
            $($usage:ident $operand:ident: $content:ident $label:literal = $size:expr;)+
        }
        $(work { $($work:ident: $work_content:ident = $work_size:expr;)+ })?
        runs($routine:expr, $slots:expr);
        $(#[$step_doc:meta])*
        step($first:ident[$first_axes:literal] $(, $input:ident[$axes:literal])*) -> $Results:ty
            = |$after:pat_param| $results:expr;
    )+) => {$(
        $(#[$doc])*
        ///
        /// # Errors
        /// It fails with [`Shape`](crate::ErrorKind::Shape) if an operand does not have the size that is described here, and
        /// by the other [rules of all batch calls](crate#how-a-call-fails).
        #[allow(clippy::too_many_arguments)] // They follow LAPACK's.
        pub fn $name<T: $crate::Scalar, E: $crate::Executor>(
            exec: &E,
            $($option: $Option,)*
            $($operand: declare!(@type $usage $content E::Memory)),+
        ) -> $crate::Result<$Output> {
            use $crate::ops::{Given, Outcome, run};
            let given = [
                $(declare!(@given $usage $label $operand).holding(declare!(@content $content)),)+
                $($(Given::work().holding(declare!(@content $work_content)),)+)?
            ];
            let lower = |name, slots| $name::lower($($option,)* slots, |slot, size: Size| size.fit(name, slot));
            run::<T, E, _>(exec, stringify!($name), given, lower).map(Outcome::of)
        }

        impl $crate::Team {
            #[doc = concat!("Runs [`", stringify!($name), "`](crate::", stringify!($name), "()) on this team's threads.")]
            ///
            /// It has the operands, the results and the failures of that function, and is meant for a single item.
            /// [`Team`](crate::Team#solvers) has an example of a solver in a team.
            #[allow(clippy::too_many_arguments)]
            #[inline]
            pub fn $name<T: $crate::Scalar>(
                &self,
                $($option: $Option,)*
                $($operand: declare!(@type $usage $content $crate::Host)),+
            ) -> $crate::Result<$Output> {
                self::$name(&self.cpu, $($option,)* $($operand),+)
            }
        }

        impl<T: $crate::Scalar> $crate::Item<'_, T> {
            #[doc = concat!(
                "Records [`", stringify!($name), "`](crate::", stringify!($name), "()) as a step of the chain, with this item as `",
                stringify!($first), "`."
            )]
            $(#[$step_doc])*
            ///
            /// [`Item`](crate::Item#solvers) says how such a step fails, and has an example.
            #[track_caller]
            pub fn $name(self, $($option: $Option,)* $($input: Self),*) -> $Results {
                let (inputs, axes) = ([self, $($input),*], [$first_axes, $($axes),*]);
                let results = Self::solver(stringify!($name), inputs, axes, |[$first, $($input),*]| {
                    let plan = $name::plan(T::KIND, $($option,)* [$first.shape(), $($input.shape()),*])?;
                    let $after = plan.record(&[$first, $($input),*])?;
                    $results
                });
                results.into()
            }
        }

        pub(crate) mod $name {
            use super::*;

            /// How it uses each operand, and then each matrix of its workspace.
            #[cfg(feature = "bindings")]
            pub(crate) const OPERANDS: [($crate::descriptor::Usage, $crate::descriptor::Content); [$($label,)+ $($(stringify!($work)),+)?].len()] = [
                $((declare!(@usage $usage), declare!(@content $content)),)+
                $($(($crate::descriptor::Usage::Work, declare!(@content $work_content)),)+)?
            ];

            /// `fit` holds each slot to its size, or gives it that size.
            #[inline]
            pub(crate) fn lower(
                $($option: $Option,)*
                [$($operand,)+ $($($work),+)?]: [Slot; [$($label,)+ $($(stringify!($work)),+)?].len()],
                mut fit: impl FnMut(Slot, Size) -> $crate::Result<Slot>,
            ) -> $crate::Result<$crate::ops::Lowered> {
                $(let $operand = fit($operand, $size)?;)+
                $($(let $work = fit($work, $work_size)?;)+)?
                $crate::ops::lowering::lowered($routine, $slots)
            }

            /// Its step of a chain, for inputs of these shapes.
            pub(super) fn plan(
                scalar: $crate::scalar::ScalarKind,
                $($option: $Option,)*
                inputs: [Vec<usize>; [$first_axes, $($axes),*].len()],
            ) -> $crate::Result<Plan<{ [$($label,)+ $($(stringify!($work)),+)?].len() }>> {
                let parts = |[$first, $($input),*]: [_; _]| [
                    $(declare!(@part $usage $label $operand).holding(declare!(@content $content)),)+
                    $($(Part::write().holding(declare!(@content $work_content)),)+)?
                ];
                let origin = (stringify!($name), &[$(&$option as &dyn std::fmt::Debug),*][..]);
                Plan::new(scalar, origin, inputs, parts, |slots, fit| lower($($option,)* slots, fit))
            }
        }
    )+
        #[cfg(feature = "serde")]
        pub(super) const STEPS: &[super::by_name::Step] = &[$((stringify!($name), |scalar, options, inputs| {
            let [$($option),*] = options else { return None };
            $(let $option = super::by_name::Saved::parse($option)?;)*
            Some($name::plan(scalar, $($option,)* inputs.to_vec().try_into().ok()?).map(|plan| plan.call))
        })),+];

        #[cfg(feature = "bindings")]
        pub(super) const DECLARED: &[super::at_run_time::Declared] = &[$(super::at_run_time::Declared {
            name: stringify!($name),
            operands: &[$((stringify!($operand), $label)),+],
            uses: &$name::OPERANDS,
            inputs: &[stringify!($first), $(stringify!($input)),*],
            with_options: |options| {
                let [$($option),*] = options else { return None };
                $(let $option = super::by_name::Saved::parse($option)?;)*
                Some(Box::new(move |slots, fit| $name::lower($($option,)* std::array::from_fn(|k| slots[k]), fit)))
            },
        }),+];

        /// Records the step of this name, if it is one of these and those are its options and inputs.
        #[cfg(feature = "bindings")]
        pub(super) fn record<'c, T: $crate::Scalar>(
            name: &str,
            options: &[String],
            inputs: &[$crate::Item<'c, T>],
        ) -> Option<Vec<$crate::Item<'c, T>>> {
            match (name, options, inputs) {
                $((stringify!($name), [$($option),*], &[$first, $($input),*]) => {
                    $(let $option = super::by_name::Saved::parse($option)?;)*
                    Some(super::at_run_time::Results::into_vec($first.$name($($option,)* $($input),*)))
                })+
                _ => None,
            }
        }
    };

    (@content scalars) => { $crate::descriptor::Content::Scalars };
    (@content reals) => { $crate::descriptor::Content::Reals };
    (@content indices) => { $crate::descriptor::Content::Pivots };

    (@usage read) => { $crate::descriptor::Usage::Read };
    (@usage write) => { $crate::descriptor::Usage::Write };
    (@usage update) => { $crate::descriptor::Usage::Update };
    (@usage $number:ident) => { $crate::descriptor::Usage::Number };

    (@element scalars) => { T };
    (@element reals) => { T::Real };
    (@element indices) => { u32 };

    (@type factor $content:ident $Memory:ty) => { declare!(@element $content) };
    (@type number $content:ident $Memory:ty) => { declare!(@element $content) };
    (@type read $content:ident $Memory:ty) => {
        $crate::View<'_, declare!(@element $content), impl $crate::MatrixRank, $Memory>
    };
    (@type $written:ident $content:ident $Memory:ty) => {
        $crate::ViewMut<'_, declare!(@element $content), impl $crate::MatrixRank, $Memory>
    };

    (@given factor $label:literal $operand:ident) => { Given::number($label, &$operand) };
    (@given $usage:ident $label:literal $operand:ident) => { Given::$usage($label, &$operand) };

    (@part factor $label:literal $operand:ident) => { Part::absent() };
    (@part write $label:literal $operand:ident) => { Part::write() };
    (@part number $label:literal $operand:ident) => { Part::read($label, $operand) };
    (@part $usage:ident $label:literal $operand:ident) => { Part::$usage($label, $operand) };
}
pub(crate) use declare;
