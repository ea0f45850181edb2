//! Fouls and cards. Only a successful tackle of a ball that an opponent can kick can be a foul.

use super::areas;
use crate::protocol::{Card, PlayerState, RefereeCall};
use crate::rules::{PlayMode, PlayerId, touch};
use crate::sim::NoisePurpose;
use crate::sim::player::Player;
use crate::sim::{Stadium, get_pair_index};

/// The referee's classification of a tackle, in order of severity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum TackleRuling {
    Fair,
    Foul,
    YellowCard,
}

impl Stadium {
    pub(super) fn check_foul(&mut self, tackler: PlayerId, intended: bool) {
        let ruling = self.classify_tackle(tackler, intended);
        if ruling == TackleRuling::Fair {
            return;
        }
        let position = areas::move_out_of_goal_areas(self.get_player(tackler).get_position());
        let position = areas::move_out_of_penalty_area(tackler.side.get_opponent(), position);
        self.award_at_position(PlayMode::FoulCharge(tackler.side), position);
        if ruling == TackleRuling::YellowCard {
            let had_card = self.get_player(tackler).card.is_some();
            self.show_card(tackler, Card::Yellow);
            if had_card {
                self.show_card(tackler, Card::Red);
            }
        }
    }

    /// Shows a card. A red one sends the player off.
    pub fn show_card(&mut self, player: PlayerId, card: Card) {
        if self.is_present(player) {
            self.announce_call(RefereeCall::Card { card, player });
            self.get_player_mut(player).card = Some(card);
            if card == Card::Red {
                self.leave(player);
            }
        }
    }

    /// An intentional foul also freezes every opponent who can kick the ball.
    pub(super) fn classify_tackle(&mut self, tackler: PlayerId, intended: bool) -> TackleRuling {
        let detection = self.get_player_type(tackler).foul_detect_probability;
        let mut ruling = TackleRuling::Fair;
        for id in PlayerId::all().filter(|id| id.side != tackler.side) {
            let victim = self.get_player(id);
            if !victim.is_present || !self.can_kick(victim) {
                continue;
            }
            let dangerous = self.is_from_behind(self.get_player(tackler), victim);
            if intended {
                let victim = &mut self.players[id.index()];
                victim.foul_cycles = self.rules.server.foul_cycles.max(0) as u32;
                victim.set_event(PlayerState::FOUL_CHARGED);
            }
            if (intended || dangerous)
                && self.rng.sample_outcome(
                    NoisePurpose::Foul,
                    get_pair_index(tackler.index(), id.index()),
                    detection,
                )
            {
                ruling = ruling.max(if intended && dangerous {
                    TackleRuling::YellowCard
                } else {
                    TackleRuling::Foul
                });
            }
        }
        ruling
    }

    /// Whether the tackle goes through a running opponent who faces away from it.
    fn is_from_behind(&self, tackler: &Player, victim: &Player) -> bool {
        let origin = tackler.get_position();
        (victim.is_dashing() || victim.dashed_last_cycle)
            && touch::is_tackle_from_behind(
                self.ball.position - origin,
                victim.get_position() - origin,
                victim.body.to_unit_vector(),
                victim.size + tackler.size,
            )
    }
}
