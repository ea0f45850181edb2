//! The opponents of a free-kick experiment, derived from the attacking team's playbook.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::geometry::Vector;
use crate::learn::opponents::randomize_opponent;
use crate::rules::{TEAM_SIZE, pitch};
use crate::tactics::{Formation, FormationSample, SetPlays};
use crate::team::Playbook;

/// How the opponents defend.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Defence {
    /// All players run to the ball's current position, and the goalie stands far out.
    Chasers,
    /// Players intercept and block but do not mark, and the goalie stays on its line.
    Middling,
    /// The team's own defence.
    Best,
    /// Sixteen defences in rotation, from the team's own to a high line that does not mark.
    Varied,
}

impl Defence {
    /// The defending teams. Episodes use them in rotation.
    pub fn make_playbooks(self, team: &Playbook) -> Vec<Arc<Playbook>> {
        /// The number of teams in the varied defence.
        const VARIANT_COUNT: u32 = 16;
        /// Every variant with an index that is a multiple of this marks; the others are zonal.
        const MARKING_VARIANT_PERIOD: u32 = 2;
        /// Metres by which the highest zonal line is advanced.
        const MAX_LINE_ADVANCE: f64 = 6.0;
        let make_variant = |index: u32| {
            if index.is_multiple_of(MARKING_VARIANT_PERIOD) {
                return randomize_opponent(team, index.into());
            }
            let advance = MAX_LINE_ADVANCE * f64::from(index) / f64::from(VARIANT_COUNT);
            Arc::new(make_zonal_team(team, advance))
        };
        match self {
            Self::Chasers => vec![Arc::new(make_chasing_team(team))],
            Self::Middling => vec![Arc::new(make_non_marking_team(team))],
            Self::Best => vec![Arc::new(team.clone())],
            Self::Varied => (0..VARIANT_COUNT).map(make_variant).collect(),
        }
    }
}

fn make_non_marking_team(team: &Playbook) -> Playbook {
    /// Metres from the goal line.
    const GOALIE_DEPTH: f64 = 1.0;
    let mut team = Playbook { set_plays: SetPlays::default(), ..team.clone() };
    let settings = &mut team.tactics.settings;
    settings.marking_range = 0.0;
    settings.pressing_cycles = 0.0;
    settings.goalie_depth = GOALIE_DEPTH;
    team
}

/// A team that does not mark, blocks late, and stands `line_advance` metres further upfield.
fn make_zonal_team(team: &Playbook, line_advance: f64) -> Playbook {
    /// Metres from the goal line.
    const GOALIE_DEPTH: f64 = 1.5;
    const MIN_TACKLE_PROBABILITY: f64 = 0.8;
    let mut team = make_non_marking_team(team);
    let offset = Vector::new(line_advance, 0.0);
    team.tactics.defence = team.tactics.defence.map_positions(|_, position| position + offset);
    let settings = &mut team.tactics.settings;
    settings.dribbler_speed = 0.0;
    settings.tackle_chance = MIN_TACKLE_PROBABILITY;
    settings.goalie_depth = GOALIE_DEPTH;
    team
}

/// A team whose home positions are all at the ball, and that never predicts the ball's motion.
fn make_chasing_team(team: &Playbook) -> Playbook {
    /// Metres from the goal line.
    const GOALIE_DEPTH: f64 = 9.0;
    let mut team = make_non_marking_team(team);
    let samples = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(sign_x, sign_y)| {
        let ball = Vector::new(sign_x * pitch::HALF_LENGTH, sign_y * pitch::HALF_WIDTH);
        FormationSample { ball, players: [ball; TEAM_SIZE] }
    });
    team.tactics.defence =
        Formation::from_samples(&samples).expect("four corners are a valid formation");
    let settings = &mut team.tactics.settings;
    settings.goalie_depth = GOALIE_DEPTH;
    settings.chase_margin = 0.0;
    settings.dribbler_speed = 0.0;
    settings.foresight = 0.0;
    team
}
