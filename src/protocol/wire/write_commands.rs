//! Formats the commands of players and coaches.

use std::fmt;

use super::names::VIEW_WIDTHS;
use crate::protocol::{Command, Team, is_valid_speech};

/// Formats a real so that it parses to the same value. The server's grammar has no NaN or
/// infinity, so those are sent as 0.
struct RoundTripReal(f64);

impl fmt::Display for RoundTripReal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // `Debug` always writes a point or an exponent; the server parses plain digits as an `int`.
        write!(out, " {:?}", if self.0.is_finite() { self.0 } else { 0.0 })
    }
}

/// The wire format. A `say` with invalid characters formats as nothing, because a syntax error
/// would make the server discard the commands after it.
impl fmt::Display for Command {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let format_switch = |on: &bool| if *on { "on" } else { "off" };
        let format_team = |team: &Team| if *team == Team::Ours { "our" } else { "opp" };
        let mut write_reals = |name: &str, values: &[f64]| {
            write!(out, "({name}")?;
            values.iter().try_for_each(|&value| RoundTripReal(value).fmt(out))?;
            out.write_str(")")
        };
        match self {
            Self::Dash(leg) => write_reals("dash", &[leg.power, leg.direction]),
            Self::DashLegs { left: None, right: None } => Ok(()),
            Self::DashLegs { left, right } => {
                out.write_str("(dash")?;
                for (letter, leg) in [('l', left), ('r', right)] {
                    if let Some(leg) = leg {
                        write!(
                            out,
                            " ({letter}{}{})",
                            RoundTripReal(leg.power),
                            RoundTripReal(leg.direction)
                        )?;
                    }
                }
                out.write_str(")")
            }
            Self::Turn { moment } => write_reals("turn", &[*moment]),
            Self::Kick { power, direction } => write_reals("kick", &[*power, *direction]),
            Self::Tackle { direction, foul } => {
                write!(out, "(tackle{} {})", RoundTripReal(*direction), format_switch(foul))
            }
            Self::Catch { direction } => write_reals("catch", &[*direction]),
            Self::Move(point) => write_reals("move", &[point.x, point.y]),
            Self::TurnNeck { moment } => write_reals("turn_neck", &[*moment]),
            Self::ChangeView(width) => {
                write!(out, "(change_view {})", VIEW_WIDTHS.get_name(*width))
            }
            Self::ChangeFocus { distance, direction } => {
                write_reals("change_focus", &[*distance, *direction])
            }
            Self::Say(speech) if !is_valid_speech(speech) => Ok(()),
            Self::Say(speech) => write!(out, "(say \"{speech}\")"),
            Self::PointTo(Some((distance, direction))) => {
                write_reals("pointto", &[*distance, *direction])
            }
            Self::PointTo(None) => out.write_str("(pointto off)"),
            Self::AttentionTo(Some((team, uniform_number))) => {
                write!(out, "(attentionto {} {uniform_number})", format_team(team))
            }
            Self::AttentionTo(None) => out.write_str("(attentionto off)"),
            Self::Ear { on, team: Some(team) } => {
                write!(out, "(ear ({} {}))", format_switch(on), format_team(team))
            }
            Self::Ear { on, team: None } => write!(out, "(ear ({}))", format_switch(on)),
            Self::CoachLanguage { min_version, max_version } => {
                write!(out, "(clang (ver {min_version} {max_version}))")
            }
            Self::SynchSee => out.write_str("(synch_see)"),
            Self::GaussianSee => out.write_str("(gaussian_see)"),
            Self::Eye(on) => write!(out, "(eye {})", format_switch(on)),
            Self::ChangePlayerType { uniform_number, type_id } => {
                write!(out, "(change_player_type {uniform_number} {type_id})")
            }
            Self::Freeform(text) if text.contains(['"', '\0']) => Ok(()),
            Self::Freeform(text) => write!(out, "(say (freeform \"{text}\"))"),
            Self::Done => out.write_str("(done)"),
            Self::Bye => out.write_str("(bye)"),
        }
    }
}
