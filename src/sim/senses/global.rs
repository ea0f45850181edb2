//! `see_global`: the true state, for coaches and the trainer.

use super::rounding::{round_to_degree, round_to_wire_precision};
use crate::geometry::Vector;
use crate::protocol::{GlobalObservation, GlobalPlayer, Pose, Team};
use crate::rules::Side;
use crate::rules::motion::Motion;
use crate::sim::Stadium;

fn round_motion(motion: Motion) -> Motion {
    let round_vector = |vector: Vector| {
        Vector::new(round_to_wire_precision(vector.x), round_to_wire_precision(vector.y))
    };
    Motion { position: round_vector(motion.position), velocity: round_vector(motion.velocity) }
}

impl Stadium {
    /// Returns the `see_global` of the coach of `side`.
    pub fn observe_global_state(&self, side: Side) -> GlobalObservation {
        let mut players = Vec::with_capacity(self.players.len());
        players.extend(self.iter_present_players().map(|player| {
            let arm_target = player.get_point_target(&self.rules.server);
            // rcssserver omits the `f` flag of a fouled player who is pointing.
            let has_foul_flag = player.foul_cycles > 0 && arm_target.is_none();
            GlobalPlayer {
                team: if player.id.side == side { Team::Ours } else { Team::Theirs },
                uniform_number: player.id.uniform_number,
                goalie: player.is_goalie,
                motion: round_motion(player.motion),
                body: round_to_degree(player.body),
                neck: round_to_degree(player.neck),
                pointing: arm_target.map(|arm_target| {
                    round_to_degree((arm_target - player.get_position()).to_angle())
                }),
                pose: match player.get_pose() {
                    Pose::Standing if has_foul_flag => Pose::Fouled,
                    pose => pose,
                },
                card: player.card,
            }
        }));
        GlobalObservation { time: self.time, ball: round_motion(self.ball), players }
    }
}
