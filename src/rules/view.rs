//! View widths.

use serde::{Deserialize, Serialize};

use super::ServerParams;

/// The maximum distance from a player to its focus point, in metres.
pub const MAX_FOCUS_DISTANCE: f64 = 40.0;

/// The width of the view cone. A wider cone has a longer period.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ViewWidth {
    /// 60 degrees, every cycle.
    Narrow,
    /// 120 degrees, every second cycle.
    #[default]
    Normal,
    /// 180 degrees, every third cycle.
    Wide,
}

impl ViewWidth {
    /// The number of cycles between visual observations.
    pub fn get_period(self) -> u32 {
        self as u32 + 1
    }

    /// The cone's full angle: 60, 120 or 180 degrees by default.
    pub fn compute_angle(self, server: &ServerParams) -> f64 {
        server.visible_angle * 2.0 * f64::from(self.get_period()) / 3.0
    }
}
