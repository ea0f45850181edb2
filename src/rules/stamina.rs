//! The stamina model.

use serde::{Deserialize, Serialize};

use super::{PlayerType, ServerParams};

/// A player's stamina state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stamina {
    /// The stamina available for dashes.
    pub level: f64,
    /// The factor of a dash's acceleration. It decreases while `level` is low.
    pub effort: f64,
    /// The factor of the gain per cycle. It decreases while `level` is low, and is reset only at
    /// the start of a half.
    pub recovery: f64,
    /// The remaining total gain in this half; negative for no limit.
    pub capacity: f64,
}

impl Stamina {
    /// The state at the start of a half.
    pub fn new_full(server: &ServerParams, player_type: &PlayerType) -> Self {
        Self {
            level: server.stamina_max,
            effort: player_type.effort_max,
            recovery: 1.0,
            capacity: server.stamina_capacity,
        }
    }

    /// Subtracts the `cost` of a dash, down to zero.
    pub fn subtract_cost(&mut self, cost: f64) {
        self.level = (self.level - cost).max(0.0);
    }

    /// Applies the update at the end of a cycle.
    pub fn update_for_cycle(&mut self, server: &ServerParams, player_type: &PlayerType) {
        if self.level <= server.recover_dec_thr * server.stamina_max {
            self.recovery = (self.recovery - server.recover_dec).max(server.recover_min);
        }
        if self.level <= server.effort_dec_thr * server.stamina_max {
            self.effort = (self.effort - server.effort_dec).max(player_type.effort_min);
        }
        if self.level >= server.effort_inc_thr * server.stamina_max {
            self.effort = (self.effort + server.effort_inc).min(player_type.effort_max);
        }
        let mut gain =
            (self.recovery * player_type.stamina_inc_max).min(server.stamina_max - self.level);
        if server.stamina_capacity >= 0.0 {
            gain = gain.min(self.capacity);
            self.capacity -= gain;
        }
        self.level += gain;
    }
}
