//! The rcl's events between two frames of the rcg.

use std::iter::Peekable;

use crate::protocol::log::{LogError, RclEntry, RclEvent, RclReader, Sender};
use crate::protocol::{Command, Frame, RefereeCall, Wire};
use crate::rules::Side;
use crate::rules::{PlayMode, PlayerId};
use crate::sim::Stadium;

/// A time and its stoppage.
pub(super) type Clock = (u32, u32);

enum InputEvent {
    Join {
        side: Side,
        goalie: bool,
    },
    Player(PlayerId, Command),
    Coach(Side, Command),
    KickOff,
    /// A step that has no frame, since none are logged before a kick-off.
    Step,
}

#[derive(Default)]
pub(super) struct StepInput {
    list: Vec<InputEvent>,
    pub calls: Vec<RefereeCall>,
    /// The players whose commands caused a foul call.
    pub foulers: Vec<PlayerId>,
    pub has_trainer_change: bool,
}

/// The protocol state of the team that `sender` belongs to.
pub(super) fn find_wire<'a>(sender: &Sender, wires: &'a [Wire; 2]) -> Option<&'a Wire> {
    match sender {
        Sender::Player { team, .. } | Sender::Coach { team } => {
            wires.iter().find(|wire| wire.team_name == *team)
        }
        Sender::Trainer => None,
    }
}

impl StepInput {
    /// Reads the events from the frame at `clock`, or from the start, up to the frame `next`.
    pub fn read_until_frame(
        entries: &mut Peekable<RclReader>,
        wires: &[Wire; 2],
        mut clock: Option<Clock>,
        next: &Frame,
    ) -> Result<Self, LogError> {
        // A step's calls have its new time, and precede that cycle's commands.
        let comes_before = |entry: &RclEntry| match entry.event {
            RclEvent::Referee(_) => (entry.time, entry.stoppage) <= (next.time, next.stoppage),
            RclEvent::Received { .. } => (entry.time, entry.stoppage) < (next.time, next.stoppage),
        };
        let mut input = Self::default();
        let mut is_before_kick_off = clock.is_none();
        while let Some(entry) = entries.next_if(|entry| entry.as_ref().map_or(true, comes_before)) {
            let RclEntry { time, stoppage, event } = entry?;
            if is_before_kick_off
                && clock.replace((time, stoppage)).is_some_and(|old| old != (time, stoppage))
            {
                input.list.push(InputEvent::Step);
            }
            match event {
                RclEvent::Received { sender, text } => input.add_datagram(&sender, &text, wires),
                // The server announces its first mode before anyone has joined.
                RclEvent::Referee(RefereeCall::Mode(PlayMode::BeforeKickOff))
                    if is_before_kick_off => {}
                RclEvent::Referee(call) => {
                    if call == RefereeCall::Mode(PlayMode::BeforeKickOff) {
                        input.list.push(InputEvent::Step);
                        (is_before_kick_off, clock) = (true, None);
                    } else if is_before_kick_off
                        && matches!(call, RefereeCall::Mode(PlayMode::KickOff(_)))
                    {
                        input.list.push(InputEvent::KickOff);
                        is_before_kick_off = false;
                    }
                    if matches!(
                        call,
                        RefereeCall::Mode(PlayMode::FoulCharge(_)) | RefereeCall::PenaltyFoul(_)
                    ) && let Some(&InputEvent::Player(id, _)) = input.list.last()
                    {
                        input.foulers.push(id);
                    }
                    input.calls.push(call);
                }
            }
        }
        Ok(input)
    }

    fn add_datagram(&mut self, sender: &Sender, text: &str, wires: &[Wire; 2]) {
        let Some(wire) = find_wire(sender, wires) else {
            let changes =
                ["(move", "(change_", "(recover"].iter().any(|word| text.starts_with(word));
            self.has_trainer_change |= *sender == Sender::Trainer && changes;
            return;
        };
        let (side, commands) = (wire.side, wire.read_commands(text));
        match *sender {
            Sender::Player { .. } if text.starts_with("(init") => {
                self.list.push(InputEvent::Join { side, goalie: text.contains("(goalie)") });
            }
            Sender::Player { uniform_number, .. } => {
                let id = PlayerId { side, uniform_number };
                self.list.extend(commands.map(|command| InputEvent::Player(id, command)));
            }
            _ => self.list.extend(commands.map(|command| InputEvent::Coach(side, command))),
        }
    }

    /// Whether only commands and one step lie between the two frames.
    pub fn is_single_step(&self) -> bool {
        let unlogged = |event: &InputEvent| matches!(event, InputEvent::Step | InputEvent::KickOff);
        !self.has_trainer_change && !self.list.iter().any(unlogged)
    }

    /// Applies all events, and steps to the next frame.
    pub fn apply_and_step(&self, stadium: &mut Stadium) {
        for event in &self.list {
            match event {
                InputEvent::Join { side, goalie } => drop(stadium.join(*side, *goalie)),
                InputEvent::Player(id, command) => stadium.command(*id, command),
                InputEvent::Coach(side, command) => stadium.coach_command(*side, command),
                InputEvent::KickOff => stadium.kick_off(),
                InputEvent::Step => stadium.step(),
            }
        }
        stadium.step();
    }
}
