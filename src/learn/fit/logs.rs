//! Reads training samples from the rcg log of any two teams.

use std::path::Path;

use tracing::warn;

use super::experience::Experience;
use super::recorder::Recorder;
use crate::analysis::is_shot;
use crate::behavior::ExecutedAction;
use crate::planner::{Context, DecisionState, State, reconstruct_action};
use crate::protocol::Frame;
use crate::protocol::log::{LogError, RcgReader};
use crate::rules::{PlayerId, Rules};

/// The samples of the log at `path`. With `defender`, only actions against the team of that name
/// are sampled, so a log without that team has none.
pub(super) fn read_experience(path: &Path, defender: Option<&str>) -> Result<Experience, LogError> {
    let mut log = RcgReader::open(path)?;
    let (mut recorder, mut last_frame) = (Recorder::default(), None::<Frame>);
    while let Some(frame) = log.next().transpose()? {
        if let Some(previous) = &last_frame {
            let is_sampled = |id: &PlayerId| {
                let opponent_name = &log.get_team_names()[id.side.get_opponent().index()];
                defender.is_none_or(|name| name == opponent_name)
                    && frame.players[id.index()].counts.kick
                        > previous.players[id.index()].counts.kick
            };
            let kickers = frame.iter_active_players().map(|(id, _)| id).filter(is_sampled);
            let actions: Vec<_> = kickers
                .filter_map(|id| Some((id, observe_kick(previous, &frame, id, log.get_rules())?)))
                .collect();
            recorder.record_cycle(previous, &frame, &actions, log.get_rules());
        }
        last_frame = Some(frame);
    }
    if log.is_truncated() {
        warn!("{}: the log is truncated; reading up to its last complete frame", path.display());
    }
    Ok(recorder.into_experience())
}

/// The action that the planner would propose for the kick of `kicker` between two frames.
fn observe_kick(
    previous: &Frame,
    current: &Frame,
    kicker: PlayerId,
    rules: &Rules,
) -> Option<Box<ExecutedAction>> {
    let decision_state = DecisionState::from_frame(previous, kicker);
    let context = Context::new(&decision_state, rules);
    let velocity = kicker.side.orient_vector(current.ball.position - previous.ball.position);
    let is_shot = is_shot(kicker.side, previous, current, &rules.server);
    let action = reconstruct_action(&context, &State::create_root(&context), velocity, is_shot)?;
    Some(Box::new(ExecutedAction { decision_state, action, is_exploratory: false }))
}
