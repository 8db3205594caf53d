//! The options of routines, each of which is a constant of CBLAS or a letter of LAPACK.

use std::ffi::c_int;

use crate::error::{Result, error};
use crate::{Diagonal, Side, Transpose, Triangle};

/// These have the values of CBLAS's enumerations.
pub const TEAMBLAS_ROW_MAJOR: c_int = 101;
pub const TEAMBLAS_COL_MAJOR: c_int = 102;
pub const TEAMBLAS_NO_TRANS: c_int = 111;
pub const TEAMBLAS_TRANS: c_int = 112;
pub const TEAMBLAS_CONJ_TRANS: c_int = 113;
pub const TEAMBLAS_UPPER: c_int = 121;
pub const TEAMBLAS_LOWER: c_int = 122;
pub const TEAMBLAS_NON_UNIT: c_int = 131;
pub const TEAMBLAS_UNIT: c_int = 132;
pub const TEAMBLAS_LEFT: c_int = 141;
pub const TEAMBLAS_RIGHT: c_int = 142;

/// The values that one option may take, each after its letter and its constant, if it has one.
pub(super) struct Choices<T: 'static>(&'static [(char, Option<c_int>, T)]);

/// The singular vectors that are wanted on one side.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Vectors {
    None,
    Thin,
    All,
}

pub(super) const IS_ROW_MAJOR: Choices<bool> =
    Choices(&[('R', Some(TEAMBLAS_ROW_MAJOR), true), ('C', Some(TEAMBLAS_COL_MAJOR), false)]);
pub(super) const TRANSPOSE: Choices<Transpose> = Choices(&[
    ('N', Some(TEAMBLAS_NO_TRANS), Transpose::No),
    ('T', Some(TEAMBLAS_TRANS), Transpose::Yes),
    ('C', Some(TEAMBLAS_CONJ_TRANS), Transpose::Conjugate),
]);
pub(super) const TRIANGLE: Choices<Triangle> = Choices(&[
    ('U', Some(TEAMBLAS_UPPER), Triangle::Upper),
    ('L', Some(TEAMBLAS_LOWER), Triangle::Lower),
]);
pub(super) const DIAGONAL: Choices<Diagonal> = Choices(&[
    ('N', Some(TEAMBLAS_NON_UNIT), Diagonal::Stored),
    ('U', Some(TEAMBLAS_UNIT), Diagonal::Unit),
]);
pub(super) const SIDE: Choices<Side> =
    Choices(&[('L', Some(TEAMBLAS_LEFT), Side::Left), ('R', Some(TEAMBLAS_RIGHT), Side::Right)]);
pub(super) const HAS_VECTORS: Choices<bool> = Choices(&[('N', None, false), ('V', None, true)]);
pub(super) const VECTORS: Choices<Vectors> =
    Choices(&[('N', None, Vectors::None), ('S', None, Vectors::Thin), ('A', None, Vectors::All)]);

impl<T: Copy> Choices<T> {
    pub(super) fn get(&self, name: &str, found: i64) -> Result<T> {
        let as_letter = u8::try_from(found).ok().map(char::from);
        let is_it = |&&(letter, code, _): &&(char, Option<c_int>, T)| {
            code.map(i64::from) == Some(found)
                || as_letter.is_some_and(|own| own.eq_ignore_ascii_case(&letter))
        };
        self.0.iter().find(is_it).map(|choice| choice.2).ok_or_else(|| {
            let letters = self.0.iter().map(|(letter, ..)| format!("{letter:?}"));
            let all = Vec::from_iter(
                letters.chain(self.0.iter().filter_map(|choice| Some(choice.1?.to_string()))),
            );
            let letter = as_letter
                .filter(char::is_ascii_uppercase)
                .map_or(String::new(), |own| format!(" ({own:?})"));
            error!(Argument, "{name}: expected one of {}, found {found}{letter}", all.join(", "))
        })
    }
}

pub(super) fn at_least(least: usize, name: impl std::fmt::Display, found: i64) -> Result<usize> {
    let value = isize::try_from(found).ok().and_then(|value| usize::try_from(value).ok());
    value
        .filter(|&value| value >= least)
        .ok_or_else(|| error!(Argument, "{name}: expected at least {least}, found {found}"))
}
