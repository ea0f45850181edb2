//! The positioning policy: a learned offset from the target that a built-in behaviour selects.

pub(super) mod adjustment;
mod directions;
pub(super) mod policy;
pub(super) mod request;
pub(super) mod threat_cache;
