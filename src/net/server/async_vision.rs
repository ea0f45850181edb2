//! Asynchronous vision, the default before protocol 18: `see` has its own timer, whose period is
//! not a multiple of the cycle.

use std::time::Duration;

use crate::protocol::ViewQuality;
use crate::rules::{ServerParams, ViewWidth};

/// `send_step`: the period of `see` at normal width and high quality, in milliseconds.
const SEND_STEP_MILLISECONDS: u64 = 150;
/// The timer ticks at the shortest period, that of narrow width and low quality.
const TICKS_PER_SEND_STEP: u64 = 4;
/// rcssserver polls its timers at this interval, in milliseconds, so each tick is rounded up.
const TIMER_RESOLUTION_MILLISECONDS: u64 = 10;

/// The timer that all players with asynchronous vision share. It counts simulated time.
#[derive(Default)]
pub(super) struct VisionTimer {
    cycle_start_milliseconds: u64,
    next_tick_index: u64,
}

impl VisionTimer {
    /// Consumes the next tick if it is less than `end_offset` into the current cycle, and returns
    /// its offset from the start of the cycle.
    pub fn take_tick_before(&mut self, end_offset: Duration) -> Option<Duration> {
        let tick_milliseconds = (self.next_tick_index * SEND_STEP_MILLISECONDS)
            .div_ceil(TICKS_PER_SEND_STEP)
            .next_multiple_of(TIMER_RESOLUTION_MILLISECONDS);
        let offset =
            Duration::from_millis(tick_milliseconds.saturating_sub(self.cycle_start_milliseconds));
        (offset < end_offset).then(|| {
            self.next_tick_index += 1;
            offset
        })
    }

    pub fn advance_cycle(&mut self, cycle_duration: Duration) {
        self.cycle_start_milliseconds += cycle_duration.as_millis() as u64;
    }
}

/// The state of one player's asynchronous vision.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct AsyncVision {
    pub width: ViewWidth,
    /// `change_view` does not reset this, which clients use to align `see` with the cycle.
    ticks_since_observation: u64,
}

impl AsyncVision {
    /// Counts one timer tick, and returns whether a `see` message is due.
    pub fn count_tick(&mut self, quality: ViewQuality) -> bool {
        let quality_scale = if quality == ViewQuality::Low { 0.5 } else { 1.0 };
        let period_ticks = TICKS_PER_SEND_STEP as f64 * self.get_width_scale() * quality_scale;
        self.ticks_since_observation += 1;
        let is_due = self.ticks_since_observation as f64 >= period_ticks;
        if is_due {
            self.ticks_since_observation = 0;
        }
        is_due
    }

    /// Returns the full angle of the view cone: 45, 90 or 180 degrees by default.
    pub fn get_view_degrees(self, server: &ServerParams) -> f64 {
        server.visible_angle * self.get_width_scale()
    }

    /// Returns the factor on both the view angle and the period.
    fn get_width_scale(self) -> f64 {
        match self.width {
            ViewWidth::Narrow => 0.5,
            ViewWidth::Normal => 1.0,
            ViewWidth::Wide => 2.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tick_offsets_repeat_every_three_cycles() {
        let (mut timer, cycle_duration) = (VisionTimer::default(), Duration::from_millis(100));
        let offsets = [(); 4].map(|()| {
            let ticks = std::iter::from_fn(|| timer.take_tick_before(cycle_duration));
            let offsets: Vec<_> = ticks.map(|offset| offset.as_millis()).collect();
            timer.advance_cycle(cycle_duration);
            offsets
        });
        assert_eq!(offsets, [vec![0, 40, 80], vec![20, 50, 90], vec![30, 70], vec![0, 40, 80]]);
    }
}
