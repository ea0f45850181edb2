//! Compares the messages that clients received with those that the simulator produces from the same
//! state.
//!
//! The server's random draws (a Gaussian distance, an arm's direction, whether detail is visible)
//! are copied from its message if they are possible. Their distributions are tested separately.
//!
//! What the server drew at random (a Gaussian distance, an arm's direction, whether detail shows)
//! is taken over from its message if it is possible at all, and its distribution is tested apart.

use std::iter::Peekable;
use std::sync::Arc;

use super::report::Report;
use super::rounding::{LENGTH_ROUNDING_ERROR, sample_unrounded};
use super::step_input::find_wire;
use crate::protocol::log::{LogError, RclEntry, RclEvent, RclReader, Sender};
use crate::protocol::{
    AudioMessage, GlobalObservation, Percept, PlayerDetail, PolarMeasurement, PolarRate,
    VisualObservation, Wire,
};
use crate::rules::{PlayerId, PlayerType, Rules};
use crate::sim::Stadium;

/// States tried for one message, each within the log's rounding and with another seed.
const ATTEMPTS: u64 = 300;
/// The quantisation step of a distance change with Gaussian vision.
const CHANGE_STEP: f64 = 0.01;

/// Metres per cycle. The log's precision does not determine the direction of a lower speed.
const MIN_DIRECTED_SPEED: f64 = 4.0 * LENGTH_ROUNDING_ERROR;

pub(super) struct TranscriptChecker {
    entries: Peekable<RclReader>,
    /// The match's rules without Gaussian noise, and with detail visible at any distance.
    exact_rules: Arc<Rules>,
}

impl TranscriptChecker {
    pub fn new(entries: RclReader, rules: &Rules) -> Self {
        let remove_noise = |player_type: &PlayerType| PlayerType {
            team_too_far_length: f64::INFINITY,
            unum_far_length: f64::INFINITY,
            ball_vel_far_length: f64::INFINITY,
            flag_chg_far_length: f64::INFINITY,
            dist_noise_rate: 0.0,
            focus_dist_noise_rate: 0.0,
            land_dist_noise_rate: 0.0,
            land_focus_dist_noise_rate: 0.0,
            ..player_type.clone()
        };
        let types = rules.types.iter().map(remove_noise).collect();
        Self {
            entries: entries.peekable(),
            exact_rules: Arc::new(Rules { types, ..rules.clone() }),
        }
    }

    /// Checks the messages of the cycle that `stadium` is in.
    pub fn check_cycle(
        &mut self,
        stadium: &mut Stadium,
        wires: &[Wire; 2],
        report: &mut Report,
    ) -> Result<(), LogError> {
        let now = (stadium.time(), stadium.stoppage());
        let is_due = |entry: &RclEntry| (entry.time, entry.stoppage) <= now;
        while let Some(entry) = self.entries.next_if(|entry| entry.as_ref().map_or(true, is_due)) {
            let RclEntry { time, stoppage, event } = entry?;
            if let RclEvent::Received { sender, text } = event
                && let Some(wire) = find_wire(&sender, wires).filter(|_| (time, stoppage) == now)
                && let Some(theirs) =
                    wire.read_percept(&text).filter(|it| is_sensor_message(it, &sender))
            {
                let player = match sender {
                    Sender::Player { uniform_number, .. } => {
                        Some(PlayerId { side: wire.side, uniform_number })
                    }
                    _ => None,
                };
                let message = Message { wire, player, text: &text, theirs };
                self.check_message(stadium, &message, &sender, report);
            }
        }
        Ok(())
    }

    fn check_message(
        &self,
        stadium: &Stadium,
        message: &Message,
        sender: &Sender,
        report: &mut Report,
    ) {
        let parts = split_parts(message.text);
        let mut unmatched: Vec<_> = parts.iter().enumerate().collect();
        let mut exact_stadium = stadium.clone_with_rules(self.exact_rules.clone());
        exact_stadium.reseed(u64::MAX);
        if let (Some(id), Percept::Visual(theirs)) = (message.player, &message.theirs) {
            sample_visual_noise(
                [theirs, &stadium.sample_visual_observation(id)],
                &exact_stadium.sample_visual_observation(id),
                stadium.has_gaussian_vision(id),
                report,
            );
        }
        let mut closest = String::new();
        for attempt in 0..ATTEMPTS {
            for text in message.simulate_texts(&mut exact_stadium, stadium.rules()) {
                let ours = split_parts(&text);
                if ours.len() == parts.len() {
                    unmatched.retain(|&(index, part)| ours[index] != *part);
                }
                if attempt == 0 {
                    closest = text;
                }
            }
            if unmatched.is_empty() || report.has_diverged() {
                break;
            }
            exact_stadium.reseed(attempt);
            exact_stadium.restore_poses(&sample_unrounded(&stadium.frame(), attempt));
        }
        (0..parts.len())
            .for_each(|index| report.message_parts.record_outcome(index >= unmatched.len()));
        if let Some(&(index, part)) = unmatched.first() {
            let ours = split_parts(&closest).get(index).copied().unwrap_or("nothing");
            let description =
                format!("{} got {part} from the server and {ours} here", sender.to_label());
            report.record_disagreement((stadium.time(), stadium.stoppage()), description);
        }
    }
}

/// Calls are checked against the rcl; replies and what coaches hear or say do not depend on the state.
fn is_sensor_message(percept: &Percept, client: &Sender) -> bool {
    match percept {
        Percept::Hear {
            message: AudioMessage::Referee(_) | AudioMessage::Coach { .. }, ..
        } => false,
        Percept::Hear { .. } => matches!(client, Sender::Player { .. }),
        _ => matches!(percept, Percept::Body(_) | Percept::Visual(_) | Percept::GlobalVisual(_)),
    }
}

/// A message from the server to a player, or with no player to a coach.
struct Message<'a> {
    wire: &'a Wire,
    player: Option<PlayerId>,
    text: &'a str,
    theirs: Percept,
}

impl Message<'_> {
    /// The messages of this kind that `exact_stadium` sends to the same client.
    fn simulate_texts(&self, exact_stadium: &mut Stadium, rules: &Rules) -> Vec<String> {
        let mut percepts = Vec::new();
        match self.player {
            Some(id) => exact_stadium.percepts(id, &mut percepts),
            None => percepts
                .push(Percept::GlobalVisual(exact_stadium.observe_global_state(self.wire.side))),
        }
        percepts
            .retain(|ours| std::mem::discriminant(ours) == std::mem::discriminant(&self.theirs));
        let player = self.player.map(|id| (id, exact_stadium.frame().players[id.index()]));
        for ours in &mut percepts {
            match (ours, &self.theirs, player) {
                (Percept::Visual(ours), Percept::Visual(theirs), Some((id, player))) => {
                    copy_random_draws(
                        ours,
                        theirs,
                        exact_stadium.has_gaussian_vision(id),
                        rules.get_player_type(player.type_id),
                    );
                }
                (Percept::GlobalVisual(ours), Percept::GlobalVisual(theirs), _) => {
                    copy_precise_values(ours, theirs)
                }
                (Percept::Body(ours), Percept::Body(theirs), Some((_, player))) => {
                    if player.motion.velocity.length() < MIN_DIRECTED_SPEED {
                        ours.speed_direction = theirs.speed_direction;
                    }
                    copy_precise_value(&mut ours.focus.distance, theirs.focus.distance);
                    let mut degrees = ours.focus.direction.to_degrees();
                    copy_precise_value(&mut degrees, theirs.focus.direction.to_degrees());
                    ours.focus.direction = degrees.into();
                }
                _ => {}
            }
        }
        percepts.iter().map(|percept| self.wire.format_percept(percept)).collect()
    }
}

/// Splits `message` into its head and its top-level groups.
fn split_parts(message: &str) -> Vec<&str> {
    let mut depth = 0;
    let mut starts = vec![0];
    for (index, byte) in message.bytes().enumerate().take_while(|_| !message.starts_with("(hear")) {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        if byte == b'(' && depth == 2 {
            starts.push(index);
        }
    }
    starts.push(message.len());
    starts.windows(2).map(|span| &message[span[0]..span[1]]).collect()
}

/// Small numbers have more digits in a message than in the log.
fn copy_precise_value(ours: &mut f64, theirs: f64) {
    if (*ours - theirs).abs() <= 2.0 * LENGTH_ROUNDING_ERROR {
        *ours = theirs;
    }
}

fn copy_precise_values(ours: &mut GlobalObservation, theirs: &GlobalObservation) {
    let players = ours.players.iter_mut().zip(&theirs.players);
    let motions = players.map(|(ours, theirs)| (&mut ours.motion, theirs.motion));
    for (ours, theirs) in motions.chain([(&mut ours.ball, theirs.ball)]) {
        for (ours, theirs) in
            [(&mut ours.position, theirs.position), (&mut ours.velocity, theirs.velocity)]
        {
            copy_precise_value(&mut ours.x, theirs.x);
            copy_precise_value(&mut ours.y, theirs.y);
        }
    }
}

fn copy_random_draws(
    ours: &mut VisualObservation,
    theirs: &VisualObservation,
    gaussian: bool,
    player_type: &PlayerType,
) {
    let copy_draw = |reading: &mut PolarMeasurement,
                     change: &mut Option<PolarRate>,
                     seen: PolarMeasurement,
                     seen_change: Option<PolarRate>,
                     (near, far)| {
        if gaussian {
            if let (Some(change), Some(seen_change)) = (change.as_mut(), seen_change) {
                let stretch = seen.distance / reading.distance;
                if (change.distance * stretch - seen_change.distance).abs()
                    <= CHANGE_STEP * stretch.max(1.0)
                {
                    change.distance = seen_change.distance;
                }
            }
            reading.distance = seen.distance;
        }
        if reading.distance >= far || (reading.distance > near && seen_change.is_none()) {
            *change = None;
        }
    };
    for (ours, theirs) in ours.landmarks.iter_mut().zip(&theirs.landmarks) {
        let detail_range = (player_type.flag_chg_far_length, player_type.flag_chg_too_far_length);
        copy_draw(
            &mut ours.measurement,
            &mut ours.change,
            theirs.measurement,
            theirs.change,
            detail_range,
        );
    }
    for (ours, theirs) in ours.unnamed_landmarks.iter_mut().zip(&theirs.unnamed_landmarks) {
        copy_draw(&mut ours.measurement, &mut None, theirs.measurement, None, (0.0, 0.0));
    }
    if let (Some(ours), Some(theirs)) = (&mut ours.ball, theirs.ball) {
        let detail_range = (player_type.ball_vel_far_length, player_type.ball_vel_too_far_length);
        copy_draw(
            &mut ours.measurement,
            &mut ours.change,
            theirs.measurement,
            theirs.change,
            detail_range,
        );
    }
    for (ours, theirs) in ours.players.iter_mut().zip(&theirs.players) {
        let [mut change, seen_change] =
            [ours.detail, theirs.detail].map(|it| it.map(|it| it.change));
        let detail_range = (player_type.unum_far_length, player_type.unum_too_far_length);
        copy_draw(
            &mut ours.measurement,
            &mut change,
            theirs.measurement,
            seen_change,
            detail_range,
        );
        ours.detail =
            ours.detail.zip(change).map(|(detail, change)| PlayerDetail { change, ..detail });
        ours.pointing = ours.pointing.map(|direction| theirs.pointing.unwrap_or(direction));
    }
}

/// Records the noise in the server's observation and in the simulator's, relative to `exact`.
fn sample_visual_noise(
    observations: [&VisualObservation; 2],
    exact: &VisualObservation,
    gaussian: bool,
    report: &mut Report,
) {
    for (source, observation) in observations.into_iter().enumerate() {
        if (observation.landmarks.len(), observation.players.len())
            != (exact.landmarks.len(), exact.players.len())
        {
            continue;
        }
        let flags = observation.landmarks.iter().zip(&exact.landmarks).map(|(seen, exact)| {
            ("Gaussian sight of flags", seen.measurement, seen.change.is_some(), exact.measurement)
        });
        let players = observation.players.iter().zip(&exact.players).map(|(seen, exact)| {
            (
                "Gaussian sight of players and ball",
                seen.measurement,
                seen.detail.is_some(),
                exact.measurement,
            )
        });
        let ball = observation.ball.zip(exact.ball).map(|(seen, exact)| {
            (
                "Gaussian sight of players and ball",
                seen.measurement,
                seen.change.is_some(),
                exact.measurement,
            )
        });
        for (name, seen, detailed, exact) in flags.chain(players).chain(ball) {
            if gaussian && exact.distance > 0.0 {
                report.add_sample(name, source, seen.distance / exact.distance);
            }
            if detailed {
                report.add_sample("distances that show detail", source, exact.distance);
            }
        }
        for (seen, exact) in observation.players.iter().zip(&exact.players) {
            if let (Some(seen), Some(exact)) = (seen.pointing, exact.pointing) {
                report.add_sample("seen arms", source, (seen - exact).to_degrees());
            }
        }
    }
}
