//! Turns consecutive frames, and the actions between them, into training samples.

use super::experience::{ActionSample, Event, EventKind, Experience, TransitionSample};
use crate::analysis::has_touched_ball;
use crate::behavior::ExecutedAction;
use crate::learn::state_features::find_possessor;
use crate::planner::prediction::{
    PlayerEstimate, Scene, encode_action, encode_player, encode_state, encode_transition,
    get_displacement_unit,
};
use crate::planner::{Action, ActionKind, Context, DecisionState, State};
use crate::protocol::Frame;
use crate::rules::{PlayMode, PlayerId, Rules, Side, UniformNumber};

/// The distance from the ball at a reception within which players are reported, in metres.
const REPORTED_DISTANCE: f64 = 20.0;
/// An action gives transition samples in one cycle of this many. Each gives one per player, so
/// there are enough.
const TRANSITION_PERIOD: u32 = 3;

/// An action whose outcome is not known yet.
struct PendingAction {
    player: PlayerId,
    action: Action,
    scene: Scene,
    sample: ActionSample,
    /// The last cycle in which the player continued the action, as with the second of two touches.
    last_time: u32,
}

#[derive(Default)]
pub(super) struct Recorder {
    experience: Experience,
    pending_actions: Vec<PendingAction>,
}

impl Recorder {
    /// Records the cycle from `previous` to `current`, in which players executed `actions`.
    pub fn record_cycle(
        &mut self,
        previous: &Frame,
        current: &Frame,
        actions: &[(PlayerId, Box<ExecutedAction>)],
        rules: &Rules,
    ) {
        for (player, executed) in actions {
            self.add_action(*player, executed, previous.time, rules);
        }
        let is_exploratory = actions.iter().any(|(_, executed)| executed.is_exploratory);
        self.record_touches(previous, current, is_exploratory, rules);
        if current.mode != previous.mode {
            self.record_mode(previous.mode, current, rules);
        }
    }

    /// Ends the episode. Actions without an outcome are dropped.
    pub fn truncate_episode(&mut self) {
        self.pending_actions.clear();
        self.experience.events.push(Event { time: 0, kind: EventKind::Truncation });
    }

    pub fn into_experience(mut self) -> Experience {
        self.truncate_episode();
        self.experience
    }

    fn add_action(
        &mut self,
        player: PlayerId,
        executed: &ExecutedAction,
        time: u32,
        rules: &Rules,
    ) {
        let action = executed.action;
        for pending in &mut self.pending_actions {
            if pending.player == player
                && pending.last_time + 1 == time
                && pending.action.is_similar_to(&action)
            {
                pending.last_time = time;
            }
        }
        let context = Context::new(&executed.decision_state, rules);
        let scene = Scene::from_context(&context);
        let sample = ActionSample {
            side: player.side,
            time,
            inputs: encode_action(&scene, &State::create_root(&context), &action),
            is_shot: action.kind == ActionKind::Shot,
            has_kept_ball: false,
            next_event: 0,
            formula_probability: action.get_calibrated_probability() as f32,
        };
        self.pending_actions.push(PendingAction { player, action, scene, sample, last_time: time });
    }

    fn record_touches(
        &mut self,
        previous: &Frame,
        current: &Frame,
        is_exploratory: bool,
        rules: &Rules,
    ) {
        let touching_players: Vec<_> = current
            .iter_active_players()
            .filter(|(id, player)| has_touched_ball(&previous.players[id.index()], player))
            .map(|(id, _)| id)
            .collect();
        let Some(&first) = touching_players.first() else { return };
        let only_side =
            touching_players.iter().all(|id| id.side == first.side).then_some(first.side);
        // An action that is executed in this cycle ends only if an opponent interferes.
        let ended_actions: Vec<_> = (self.pending_actions)
            .extract_if(.., |pending| {
                pending.last_time < previous.time || only_side != Some(pending.player.side)
            })
            .collect();
        for pending in ended_actions {
            let receiver = PlayerId { uniform_number: pending.action.receiver, ..pending.player };
            if touching_players == [receiver] && pending.action.kind.allows_successor() {
                self.add_transitions(&pending, previous);
            }
            self.finish_action(&pending, only_side);
        }
        let get_kick_count = |frame: &Frame| frame.players[first.index()].counts.kick;
        // A tackle gives no control of the ball.
        if only_side.is_some() && get_kick_count(current) > get_kick_count(previous) {
            self.add_possession(previous, first, is_exploratory, rules);
        }
    }

    fn record_mode(&mut self, previous_mode: PlayMode, frame: &Frame, rules: &Rules) {
        match frame.mode {
            PlayMode::PlayOn => {}
            PlayMode::Goal(side) => {
                self.finish_all_actions(side);
                self.experience
                    .events
                    .push(Event { time: frame.time, kind: EventKind::Goal(side) });
            }
            PlayMode::KickOff(_) | PlayMode::BeforeKickOff | PlayMode::TimeOver => {
                self.truncate_episode();
            }
            // A foul and its free kick are one restart.
            mode if mode.get_awarded_side() == previous_mode.get_awarded_side() => {}
            mode => {
                let Some(side) = mode.get_awarded_side() else { return };
                self.finish_all_actions(side);
                if let Some(taker) = find_possessor(frame, rules) {
                    self.add_possession(frame, taker, false, rules);
                }
            }
        }
    }

    fn finish_all_actions(&mut self, next_side: Side) {
        for pending in std::mem::take(&mut self.pending_actions) {
            self.finish_action(&pending, Some(next_side));
        }
    }

    fn finish_action(&mut self, pending: &PendingAction, next_side: Option<Side>) {
        self.experience.actions.push(ActionSample {
            has_kept_ball: next_side == Some(pending.player.side),
            next_event: self.experience.events.len(),
            ..pending.sample
        });
    }

    fn add_possession(
        &mut self,
        frame: &Frame,
        holder: PlayerId,
        is_exploratory: bool,
        rules: &Rules,
    ) {
        let inputs = encode_state(frame, holder, rules);
        let kind = EventKind::Possession { side: holder.side, inputs, is_exploratory };
        self.experience.events.push(Event { time: frame.time, kind });
    }

    /// Adds each player's change from the ball holder's estimate to the true `reception`.
    fn add_transitions(&mut self, pending: &PendingAction, reception: &Frame) {
        let PendingAction { action, scene, sample, .. } = pending;
        // A player who kicks again at once has changed its action.
        let is_abandoned = action.kind == ActionKind::Dribble
            && f64::from(reception.time.saturating_sub(sample.time)) < action.cycles / 2.0;
        if is_abandoned || !sample.time.is_multiple_of(TRANSITION_PERIOD) {
            return;
        }
        let truth = DecisionState::from_frame(reception, pending.player);
        for (is_teammate, tracks) in [(true, &truth.our_team), (false, &truth.their_team)] {
            for number in UniformNumber::all().filter(|&number| tracks[number].is_known()) {
                let Some(before) = scene.get_team(is_teammate).get_player(number) else { continue };
                let after = PlayerEstimate::from_track(&tracks[number]);
                self.experience.transitions.push(TransitionSample {
                    inputs: encode_player(scene, action, is_teammate, number, before),
                    targets: encode_transition(action, before, &after),
                    displacement_unit: get_displacement_unit(action) as f32,
                    is_teammate,
                    is_reported: action.kind.is_pass()
                        && pending.last_time == sample.time
                        && number != tracks.goalie
                        && after.position.distance(truth.ball.position) < REPORTED_DISTANCE,
                });
            }
        }
    }
}
