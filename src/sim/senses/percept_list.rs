//! Appends percepts without copying them.

use crate::protocol::Percept;

/// Appends the result of `build_percept`. Unlike `Vec::push`, it reserves the memory first, so the
/// compiler writes the large value directly into `percepts`.
#[inline(always)]
pub(super) fn push_in_place(percepts: &mut Vec<Percept>, build_percept: impl FnOnce() -> Percept) {
    percepts.extend(std::iter::once_with(build_percept));
}
