//! The game as rcssserver 19 defines it: parameters, player types, play modes, the pitch, and the
//! one model of motion, kicks and stamina that the simulator, the skills and the planner all call.

pub mod free_kick;
pub mod goal;
mod identity;
pub mod illegal_defense;
mod landmark;
mod mode;
pub mod motion;
pub mod offside;
mod parameter_table;
mod parameters;
pub mod pitch;
mod player_type;
mod ranges;
mod stamina;
pub mod touch;
mod view;

pub use identity::{InvalidUniformNumber, PlayerId, Side, TEAM_SIZE, UniformNumber};
pub use landmark::{Landmark, Line};
pub use mode::{PlayMode, UnknownPlayMode};
pub use parameter_table::ParameterError;
pub use parameters::{PlayerParams, ServerParams};
pub use player_type::PlayerType;
pub use stamina::Stamina;
pub use view::{MAX_FOCUS_DISTANCE, ViewWidth};

/// The parameters and player types of one match.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Rules {
    /// The `server_param` values.
    pub server: ServerParams,
    /// The `player_param` values.
    pub player: PlayerParams,
    /// Indexed by type id; never empty.
    pub types: Vec<PlayerType>,
}

impl Rules {
    /// The maximum number of player types. A league match has 18.
    pub const TYPE_LIMIT: usize = 1000;

    /// Checks the ranges of the server parameters, the player parameters and each player type.
    pub fn validate(&self) -> Result<(), ParameterError> {
        self.server.validate()?;
        self.player.validate()?;
        self.types.iter().try_for_each(PlayerType::validate)
    }

    /// Stores `player_type` under its id. Returns false if the id is negative or not below
    /// [`Self::TYPE_LIMIT`].
    pub fn add_type(&mut self, player_type: PlayerType) -> bool {
        let Some(id) = usize::try_from(player_type.id).ok().filter(|&id| id < Self::TYPE_LIMIT)
        else {
            return false;
        };
        self.types.resize(self.types.len().max(id + 1), PlayerType::default());
        self.types[id] = player_type;
        true
    }

    /// The type with this id, or type 0 for an id that the server has not sent.
    #[inline]
    pub fn get_player_type(&self, id: usize) -> &PlayerType {
        self.types.get(id).unwrap_or(&self.types[0])
    }
}

/// Default parameters with the standard player type alone.
impl Default for Rules {
    fn default() -> Self {
        Self {
            server: ServerParams::default(),
            player: PlayerParams::default(),
            types: vec![PlayerType::default()],
        }
    }
}
