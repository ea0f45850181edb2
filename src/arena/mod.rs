//! Matches and series: on the embedded simulator or on a server, with statistics and stored results.

mod backend;
mod checksum;
pub mod embedded;
mod external;
mod log_directory;
pub mod recorded;
pub mod results;
pub mod runner;
mod sample;
pub mod scenario;
mod sequential;
pub mod series;
pub mod summary;
