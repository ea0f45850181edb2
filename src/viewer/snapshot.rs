//! The part of a frame that is drawn. It takes under a tenth of a frame's memory.

use crate::geometry::Vector;
use crate::protocol::{Frame, PlayerFrame, PlayerState};
use crate::rules::{PlayMode, PlayerId, TEAM_SIZE};

/// One frame, in the stadium's coordinate frame.
pub(super) struct FrameSnapshot {
    pub cycle: u32,
    pub mode: PlayMode,
    /// Left, then right.
    pub score: [u32; 2],
    pub ball: Vector,
    /// Indexed by [`PlayerId::index`]. `None` for a player who is not on the pitch.
    pub players: [Option<PlayerSnapshot>; 2 * TEAM_SIZE],
}

#[derive(Clone, Copy)]
pub(super) struct PlayerSnapshot {
    position: [f32; 2],
    pub body_degrees: i16,
    pub is_goalie: bool,
}

impl FrameSnapshot {
    pub(crate) fn from_frame(frame: &Frame) -> Self {
        Self {
            cycle: frame.time,
            mode: frame.mode,
            score: frame.score,
            ball: frame.ball.position,
            players: frame.players.each_ref().map(PlayerSnapshot::from_frame),
        }
    }

    /// The players who are on the pitch.
    pub(crate) fn iter_players(&self) -> impl Iterator<Item = (PlayerId, PlayerSnapshot)> {
        PlayerId::all().zip(self.players).filter_map(|(id, player)| Some((id, player?)))
    }

    pub(crate) fn get_player_position(&self, player_index: usize) -> Option<Vector> {
        self.players[player_index].map(PlayerSnapshot::get_position)
    }
}

impl PlayerSnapshot {
    fn from_frame(player: &PlayerFrame) -> Option<Self> {
        let Vector { x, y } = player.motion.position;
        player.state.has_any(PlayerState::STAND).then_some(Self {
            position: [x as f32, y as f32],
            body_degrees: player.body.to_degrees().round() as i16,
            is_goalie: player.state.has_any(PlayerState::GOALIE),
        })
    }

    pub(crate) fn get_position(self) -> Vector {
        Vector::new(self.position[0].into(), self.position[1].into())
    }
}

// The documented memory use at the frame limit depends on this size, in bytes.
const _: () = assert!(size_of::<FrameSnapshot>() <= 300);
