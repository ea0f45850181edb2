//! What a player does in a cycle: the [`Behavior`] trait and the built-in behaviours.
//!
//! A behaviour reads a [`BehaviorContext`] and returns a [`BehaviorOutput`], or `None` to fall
//! through to the next one. The behaviours of a [`BehaviorSet`] run before the built-in ones.
//!
//! ```
//! use kickchain::behavior::{Behavior, BehaviorContext, BehaviorOutput, BehaviorSet, Scope};
//! use kickchain::geometry::Vector;
//! use kickchain::skills::run;
//! use kickchain::tactics::Role;
//!
//! /// Waits outside the penalty area while the ball is in the opponents' half.
//! #[derive(Clone)]
//! struct SweeperGoalie;
//!
//! impl Behavior for SweeperGoalie {
//!     fn act(&mut self, context: &mut BehaviorContext) -> Option<BehaviorOutput> {
//!         let (world, ball) = (context.world, context.world.ball.get_position());
//!         if !context.is_open_play() || ball.x < 0.0 {
//!             return None;
//!         }
//!         let target = Vector::new(-30.0, 0.3 * ball.y);
//!         let command = run::run_to_point(world, target, context.select_dash_power(0.5), 1.0)
//!             .unwrap_or_else(|| run::turn_to_direction(world, 0.0.into()));
//!         Some(BehaviorOutput::new(world, command).look_at(ball))
//!     }
//! }
//!
//! let mut behaviors = BehaviorSet::default();
//! behaviors.add(Scope::Role(Role::Goalie), SweeperGoalie);
//! ```

mod action_command;
mod back_pass;
mod ball_holder;
mod ball_search;
mod built_in;
mod chain_run;
pub(crate) mod communication;
mod context;
mod defence;
mod executor;
mod formation_blend;
mod free_kick;
mod goalie;
mod goalie_distribution;
mod idle;
mod illegal_defense;
mod intercept;
mod interface;
mod line_up;
mod marking;
mod offset;
mod output;
mod pass_reception;
mod phase;
pub mod policy;
mod positioning;
mod scope;
mod set;
mod set_play;
mod shootout;
mod support;
mod tackle;

pub(crate) use built_in::BuiltInBehaviors;
pub(crate) use context::AgentState;
pub use context::BehaviorContext;
pub use executor::Decision;
pub(crate) use executor::ExecutedAction;
pub use interface::Behavior;
pub use offset::policy::PositioningPolicy;
pub use output::{BehaviorOutput, PassAnnouncement};
pub use scope::Scope;
pub use set::BehaviorSet;
pub(crate) use set_play::taker::KICK_STANDOFF;
