//! The players and play modes to which a behaviour applies.

use super::context::BehaviorContext;
use crate::rules::{PlayMode, Side};
use crate::tactics::Role;

/// A condition on the player and the play mode.
#[derive(Clone, Debug)]
pub enum Scope {
    /// Every player in every play mode.
    All,
    /// The players with this role in the settings.
    Role(Role),
    /// The players with these uniform numbers, from 1 to 11.
    UniformNumbers(Vec<u8>),
    /// Exactly this play mode, such as `PlayMode::PlayOn`.
    PlayMode(PlayMode),
    /// A play mode that names our side, on whichever side we play:
    /// `Scope::OurPlayMode(PlayMode::CornerKick)`.
    OurPlayMode(fn(Side) -> PlayMode),
    /// A play mode that names the opponents' side.
    TheirPlayMode(fn(Side) -> PlayMode),
    /// The intersection of these scopes.
    AllOf(Vec<Scope>),
}

impl Scope {
    pub(super) fn matches_context(&self, context: &BehaviorContext) -> bool {
        let (world, current_mode) = (context.world, context.world.referee.mode);
        match self {
            Self::All => true,
            Self::Role(role) => context.get_role() == *role,
            Self::UniformNumbers(numbers) => numbers.contains(&world.uniform_number.to_number()),
            Self::PlayMode(mode) => current_mode == *mode,
            Self::OurPlayMode(make_mode) => current_mode == make_mode(world.side),
            Self::TheirPlayMode(make_mode) => current_mode == make_mode(world.side.get_opponent()),
            Self::AllOf(scopes) => scopes.iter().all(|scope| scope.matches_context(context)),
        }
    }
}
