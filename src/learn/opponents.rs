//! The opponents of training matches: given teams, or randomised copies of the learning team, so
//! that learning does not overfit one style of defence.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::arena::embedded::{Match, normal_time};
use crate::geometry::{Vector, inverse_lerp};
use crate::rules::Side;
use crate::tactics::Role;
use crate::team::loader::TeamError;
use crate::team::{Extensions, Playbook};

/// The teams that a learning team plays in rotation. The default has none, and stands for a
/// randomised copy of the learning team.
#[derive(Clone, Default)]
pub struct Opponents {
    names: Vec<String>,
    playbooks: Vec<Arc<Playbook>>,
}

impl Opponents {
    /// Loads the TEAM arguments `names`.
    pub fn load(names: &[String], extensions: &Extensions) -> Result<Self, TeamError> {
        let playbooks = names.iter().map(|name| extensions.load_playbook(name));
        Ok(Self { names: names.to_vec(), playbooks: playbooks.collect::<Result<_, _>>()? })
    }

    /// The TEAM arguments.
    pub fn get_names(&self) -> &[String] {
        &self.names
    }

    /// The teams, in the order of their names.
    pub fn get_playbooks(&self) -> &[Arc<Playbook>] {
        &self.playbooks
    }

    /// Creates the match of `team` with `seed`, and returns it with the sides whose decisions are
    /// those of `team`. Consecutive seeds rotate through the opponents, and then change sides.
    pub fn create_match(&self, team: &Arc<Playbook>, seed: u64) -> (Match, Vec<Side>) {
        let count = self.playbooks.len() as u64;
        if count == 0 {
            return (create_training_match(team, seed), Side::BOTH.into());
        }
        let side = Side::BOTH[(seed / count % 2) as usize];
        let opponent = self.playbooks[(seed % count) as usize].clone();
        (create_match_on_side(team, opponent, side, seed), vec![side])
    }
}

/// Creates a match between `playbook` and a randomised copy of it. `seed` selects the sides.
pub fn create_training_match(playbook: &Arc<Playbook>, seed: u64) -> Match {
    let side = Side::BOTH[(seed % 2) as usize];
    create_match_on_side(playbook, randomize_defence(playbook, seed), side, seed)
}

fn create_match_on_side(
    team: &Arc<Playbook>,
    opponent: Arc<Playbook>,
    side: Side,
    seed: u64,
) -> Match {
    let mut playbooks = [team.clone(), opponent];
    playbooks.rotate_left(side.index());
    Match::new(playbooks, normal_time(), seed)
}

/// Returns `playbook` with random defensive settings, from passive to aggressive.
pub fn randomize_opponent(playbook: &Playbook, seed: u64) -> Arc<Playbook> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut playbook = playbook.clone();
    let settings = &mut playbook.tactics.settings;
    // Each setting is multiplied by a factor drawn uniformly from its range.
    for (setting, factor_range) in [
        (&mut settings.marking_range, 0.2..1.2),
        (&mut settings.marking_gap, 0.5..2.0),
        (&mut settings.cushion, 0.0..1.3),
        (&mut settings.line_give, 0.0..1.2),
        (&mut settings.pressing_cycles, 0.0..1.5),
        (&mut settings.dribbler_speed, 0.4..1.2),
        (&mut settings.goalie_depth, 0.4..1.5),
        (&mut settings.tackle_chance, 0.85..1.15),
    ] {
        *setting *= rng.random_range(factor_range);
    }
    Arc::new(playbook)
}

/// Returns `playbook` with random defensive settings and a random defence formation, from the
/// team's own to a compact block behind a high line.
fn randomize_defence(playbook: &Playbook, seed: u64) -> Arc<Playbook> {
    /// The greatest advance of the defenders, in metres.
    const MAX_LINE_ADVANCE: f64 = 9.0;
    /// The greatest retreat of the other field players, in metres.
    const MAX_RETREAT: f64 = 12.0;
    /// The x at and behind which positions do not change, in metres.
    const FIXED_X: f64 = -42.0;
    /// The x from which they change in full, in metres.
    const FULL_SHIFT_X: f64 = -20.0;
    let mut playbook = Arc::unwrap_or_clone(randomize_opponent(playbook, seed));
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(!seed);
    let [advance, retreat] = [MAX_LINE_ADVANCE, MAX_RETREAT].map(|max| rng.random_range(0.0..max));
    let tactics = &mut playbook.tactics;
    tactics.defence = tactics.defence.map_positions(|index, position| {
        let shift = match tactics.settings.roles[index] {
            Role::Goalie => 0.0,
            Role::Defender => advance,
            Role::Midfielder | Role::Forward => -retreat,
        };
        position + Vector::new(shift * inverse_lerp(position.x, FIXED_X, FULL_SHIFT_X), 0.0)
    });
    Arc::new(playbook)
}
