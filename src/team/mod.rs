//! The agents: eleven players and a coach. Each is a plain value that maps percepts to commands.

mod agent;
mod coach;
mod extensions;
pub mod loader;
mod playbook;
mod player;
mod player_types;
mod substitution;

pub use agent::Agent;
pub use coach::Coach;
pub use extensions::Extensions;
pub use playbook::Playbook;
pub use player::Player;
