//! Cycle detection: when to act, given datagrams that may be lost, delayed or duplicated.

use std::time::Duration;

use tokio::time::Instant;

use crate::protocol::Percept;

/// Real-time timeout for an expected `see`, as a fraction of a cycle.
const SEE_TIMEOUT: f64 = 0.3;
/// Real-time timeout for `hear`, which directly follows `sense_body`, as a fraction of a cycle.
const HEAR_TIMEOUT: f64 = 0.03;
/// Timeout for the remaining messages of a cycle in synchronous mode.
const SYNCHRONOUS_TIMEOUT: Duration = Duration::from_millis(50);
/// A message up to this many cycles old is stale. An older one means that our own time is wrong.
const MAX_DELAY_CYCLES: u32 = 20;
/// The fraction of a cycle within which a repeated message is a duplicate, in real time.
const DUPLICATE_WINDOW: f64 = 0.5;
/// Bounds the percept history of a coach without `(eye on)`, for which no cycle ever starts.
const MAX_HISTORY_LENGTH: usize = 64;

/// The reply that the client has yet to send.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PendingAction {
    Act,
    /// A `(think)` arrived alone: it is a duplicate, or the rest of its cycle was lost.
    SendDone,
}

pub(super) struct CycleTracker {
    pub is_synchronous: bool,
    step: Duration,
    time: u32,
    start: Instant,
    pending_action: Option<PendingAction>,
    /// Whether the last message of the cycle has arrived.
    is_complete: bool,
    /// This cycle's percepts, for detecting duplicates.
    received: Vec<Percept>,
}

impl CycleTracker {
    pub fn new(now: Instant) -> Self {
        Self {
            is_synchronous: false,
            step: Duration::ZERO,
            time: 0,
            start: now,
            pending_action: None,
            is_complete: false,
            received: Vec::new(),
        }
    }

    /// Records `percept`, and returns it unless it is stale or a duplicate.
    pub fn accept_percept(&mut self, percept: Percept, now: Instant) -> Option<&Percept> {
        let (time, starts_cycle) = match &percept {
            Percept::Body(body) => (body.time, true),
            Percept::GlobalVisual(visual) => (visual.time, true),
            // A `see` starts the cycle if its `sense_body` was lost.
            Percept::Visual(visual) => (visual.time, visual.time > self.time),
            Percept::ServerParams(server) => {
                self.is_synchronous = server.synch_mode;
                let milliseconds = server.simulator_step.saturating_mul(server.slow_down_factor);
                self.step = Duration::from_millis(milliseconds.unsigned_abs().into());
                (self.time, false)
            }
            _ => (self.time, false),
        };
        if (1..=MAX_DELAY_CYCLES).contains(&self.time.saturating_sub(time)) {
            return None;
        }
        // While the clock is stopped, consecutive cycles can have identical messages.
        let may_be_next = if self.is_synchronous {
            self.pending_action != Some(PendingAction::Act)
        } else {
            now > self.get_instant(DUPLICATE_WINDOW)
        };
        let is_think = percept == Percept::Think;
        if !(is_think || starts_cycle && may_be_next) && self.received.contains(&percept) {
            return None;
        }
        if starts_cycle {
            self.received.clear();
            (self.time, self.start, self.pending_action, self.is_complete) =
                (time, now, Some(PendingAction::Act), false);
        }
        if is_think {
            self.is_synchronous = true;
            if self.pending_action.is_none() {
                (self.start, self.pending_action) = (now, Some(PendingAction::SendDone));
            }
        }
        self.is_complete |= if self.is_synchronous {
            is_think
        } else {
            matches!(percept, Percept::Visual(_) | Percept::GlobalVisual(_))
        };
        if self.received.len() >= MAX_HISTORY_LENGTH {
            self.received.clear();
        }
        self.received.push(percept);
        self.received.last()
    }

    /// The instant at `fraction` of the current cycle.
    fn get_instant(&self, fraction: f64) -> Instant {
        self.start + self.step.mul_f64(fraction)
    }

    /// The time at which the pending action must be sent, unless more messages arrive.
    pub fn get_deadline(&self, expects_see: impl FnOnce() -> bool) -> Option<Instant> {
        Some(match self.pending_action? {
            PendingAction::Act if self.is_complete => self.start,
            _ if self.is_synchronous => self.start + SYNCHRONOUS_TIMEOUT,
            _ => self.get_instant(if expects_see() { SEE_TIMEOUT } else { HEAR_TIMEOUT }),
        })
    }

    pub fn take_pending_action(&mut self) -> Option<PendingAction> {
        self.pending_action.take()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::{BodySense, VisualObservation};
    use crate::rules::ServerParams;

    fn create_body_percept(time: u32) -> Percept {
        Percept::Body(BodySense { time, ..BodySense::default() })
    }

    fn create_visual_percept(time: u32) -> Percept {
        Percept::Visual(VisualObservation { time, ..VisualObservation::default() })
    }

    fn create_tracker(synch_mode: bool) -> (CycleTracker, impl Fn(u64) -> Instant) {
        let start = Instant::now();
        let mut cycle = CycleTracker::new(start);
        let server = ServerParams { synch_mode, ..ServerParams::default() };
        cycle.accept_percept(Percept::ServerParams(Box::new(server)), start);
        (cycle, move |milliseconds| start + Duration::from_millis(milliseconds))
    }

    #[test]
    fn real_time_deadline_ends_when_see_arrives() {
        let (mut cycle, get_instant) = create_tracker(false);
        cycle.accept_percept(create_body_percept(1), get_instant(0));
        assert_eq!(
            (cycle.get_deadline(|| true), cycle.get_deadline(|| false)),
            (Some(get_instant(30)), Some(get_instant(3)))
        );
        cycle.accept_percept(create_visual_percept(1), get_instant(1));
        assert_eq!(cycle.get_deadline(|| true), Some(get_instant(0)));
    }

    #[test]
    fn duplicate_and_stale_messages_start_no_cycle_but_a_stopped_clock_does() {
        let (mut cycle, get_instant) = create_tracker(false);
        cycle.accept_percept(create_body_percept(5), get_instant(0));
        assert_eq!(cycle.take_pending_action(), Some(PendingAction::Act));
        assert!(cycle.accept_percept(create_body_percept(5), get_instant(1)).is_none());
        assert!(cycle.accept_percept(create_body_percept(4), get_instant(2)).is_none());
        assert_eq!(cycle.take_pending_action(), None);
        assert!(cycle.accept_percept(create_body_percept(5), get_instant(100)).is_some());
        assert_eq!(cycle.take_pending_action(), Some(PendingAction::Act));
    }

    #[test]
    fn synchronous_mode_replies_after_any_partial_loss() {
        let (mut cycle, get_instant) = create_tracker(true);
        cycle.accept_percept(create_body_percept(1), get_instant(0));
        assert_eq!(cycle.get_deadline(|| false), Some(get_instant(50)));
        cycle.take_pending_action();
        cycle.accept_percept(create_visual_percept(2), get_instant(60));
        cycle.accept_percept(Percept::Think, get_instant(60));
        assert_eq!(
            (cycle.get_deadline(|| false), cycle.take_pending_action()),
            (Some(get_instant(60)), Some(PendingAction::Act))
        );
        cycle.accept_percept(Percept::Think, get_instant(61));
        assert_eq!(
            (cycle.get_deadline(|| false), cycle.take_pending_action()),
            (Some(get_instant(111)), Some(PendingAction::SendDone))
        );
    }
}
