//! The inputs of a ball holder's decision, apart from the rules.

use serde::{Deserialize, Serialize};

use super::action::Action;
use crate::geometry::Angle;
use crate::protocol::{Frame, PlayerState};
use crate::rules::motion::Motion;
use crate::rules::{PlayMode, PlayerId, Side, UniformNumber, free_kick, offside};
use crate::skills::run::compute_sustainable_speed_ratio;
use crate::world::{DirectionObservationAges, PlayerTrack, TeamTracks, WorldModel};

/// The constraints on the root action.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Restrictions {
    /// The ball holder takes a set play, and so may not touch the ball twice.
    pub must_release: bool,
    /// A direct goal would not count.
    pub no_shot: bool,
    /// The receiver cannot be offside.
    pub no_offside: bool,
    /// The ball must leave our penalty area, as in a goal kick.
    pub leave_area: bool,
    /// Holding is excluded: the ball has been held for too long, or a penalty has a time limit.
    pub no_waiting: bool,
}

impl Restrictions {
    /// The restrictions on the ball holder in `mode`.
    pub fn from_play_mode(mode: PlayMode) -> Self {
        Self {
            must_release: mode.get_set_play_taker().is_some(),
            no_shot: !free_kick::allows_direct_goal(mode),
            no_offside: offside::is_exempt(mode),
            leave_area: matches!(mode, PlayMode::GoalKick(_)),
            no_waiting: mode.get_penalty_taker().is_some(),
        }
    }
}

/// The ball holder's estimate of the match at a decision, in its team's coordinate frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DecisionState {
    /// The player that decides.
    #[serde(rename = "decider")]
    pub ball_holder: UniformNumber,
    /// The ball holder's body direction.
    pub body: Angle,
    /// The fraction of its top speed for which the ball holder has the stamina.
    #[serde(rename = "vigour")]
    pub sustainable_speed_ratio: f64,
    /// The ball's position and velocity.
    pub ball: Motion,
    /// The ball holder's team, including the ball holder.
    #[serde(rename = "ours")]
    pub our_team: TeamTracks,
    /// The opposing team.
    #[serde(rename = "theirs")]
    pub their_team: TeamTracks,
    /// The observation age of each direction.
    #[serde(rename = "compass")]
    pub direction_ages: DirectionObservationAges,
    /// The constraints on the root action.
    pub restrictions: Restrictions,
    /// The ball holder's previous choice, if it is unfinished.
    pub intention: Option<Action>,
}

impl DecisionState {
    /// The decision state of the player whose model `world` is.
    pub fn from_world(
        world: &WorldModel,
        restrictions: Restrictions,
        intention: Option<Action>,
    ) -> Self {
        Self {
            ball_holder: world.uniform_number,
            body: world.me.kinematics.body,
            sustainable_speed_ratio: compute_sustainable_speed_ratio(world),
            ball: world.ball.motion,
            our_team: world.our_team.clone(),
            their_team: world.their_team.clone(),
            direction_ages: world.direction_ages,
            restrictions,
            intention,
        }
    }

    /// The decision state of `ball_holder` if it knew the true state in `frame`.
    pub fn from_frame(frame: &Frame, ball_holder: PlayerId) -> Self {
        let side = ball_holder.side;
        let orient_motion = |motion: Motion| Motion {
            position: side.orient_vector(motion.position),
            velocity: side.orient_vector(motion.velocity),
        };
        let build_team = |team_side: Side| {
            let mut team = TeamTracks::default();
            for (id, player) in frame.iter_active_players().filter(|(id, _)| id.side == team_side) {
                team[id.uniform_number] = PlayerTrack::from_exact_state(
                    orient_motion(player.motion),
                    side.orient_vector(player.body.to_unit_vector()),
                    Some(player.type_id),
                );
                if player.state.has_any(PlayerState::GOALIE) {
                    team.goalie = id.uniform_number;
                }
            }
            team
        };
        Self {
            ball_holder: ball_holder.uniform_number,
            body: side
                .orient_vector(frame.players[ball_holder.index()].body.to_unit_vector())
                .to_angle(),
            sustainable_speed_ratio: 1.0,
            ball: orient_motion(frame.ball),
            our_team: build_team(side),
            their_team: build_team(side.get_opponent()),
            direction_ages: DirectionObservationAges::default(),
            restrictions: Restrictions::from_play_mode(frame.mode),
            intention: None,
        }
    }
}
