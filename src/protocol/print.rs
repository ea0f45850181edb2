//! Formats numbers as rcssserver does. A match has ten million, so this avoids `std::fmt`.

use std::fmt::{Display, Write};

use super::BodySense;
use crate::rules::PlayerId;
use crate::rules::motion::Motion;

const SIGNIFICANT_DIGITS: usize = 6;
/// Outside this range, C's `%g` uses scientific notation.
const FIXED_NOTATION_RANGE: std::ops::Range<f64> = 1e-4..999_999.5;
const POWERS_OF_TEN: [f64; 10] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9];

/// Appends to a message. A method that writes a number writes a space before it.
pub trait MessageWriter {
    /// Appends `text` verbatim.
    fn append_text(&mut self, text: &str) -> &mut Self;

    /// Appends `value` through `std::fmt`.
    fn append_display(&mut self, value: impl Display) -> &mut Self;

    /// Appends an integer.
    fn append_integer(&mut self, value: u32) -> &mut Self;

    /// Appends a real with six significant digits, as C's `%g` does.
    fn append_real(&mut self, value: f64) -> &mut Self;

    /// Appends a position and then a velocity.
    fn append_motion(&mut self, Motion { position, velocity }: Motion) -> &mut Self {
        self.append_real(position.x)
            .append_real(position.y)
            .append_real(velocity.x)
            .append_real(velocity.y)
    }

    /// Appends a side and a uniform number, such as `l 7`, with no leading space.
    fn append_player(&mut self, player: PlayerId) -> &mut Self {
        self.append_text(["l", "r"][player.side.index()])
            .append_integer(player.uniform_number.to_number().into())
    }

    /// Appends the `(arm ...)` group of `sense_body` and `fullstate`.
    fn append_arm(&mut self, BodySense { arm, counts, .. }: &BodySense) -> &mut Self {
        self.append_text("(arm (movable")
            .append_integer(arm.movable_in)
            .append_text(") (expires")
            .append_integer(arm.expires_in);
        self.append_text(") (target")
            .append_real(arm.distance)
            .append_real(arm.direction.to_degrees());
        self.append_text(") (count").append_integer(counts.point_to).append_text("))")
    }

    /// Appends `(name value)` for each entry.
    fn append_parameters(&mut self, entries: &[(&str, f64)]) -> &mut Self {
        for &(name, value) in entries {
            self.append_text("(").append_text(name);
            // Integers keep all their digits, which `random_seed` needs.
            if value.fract() == 0.0 {
                self.append_text(" ").append_display(value)
            } else {
                self.append_real(value)
            }
            .append_text(")");
        }
        self
    }
}

impl MessageWriter for String {
    #[inline]
    fn append_text(&mut self, text: &str) -> &mut Self {
        self.push_str(text);
        self
    }

    fn append_display(&mut self, value: impl Display) -> &mut Self {
        // Writing to a string cannot fail.
        let _ = write!(self, "{value}");
        self
    }

    fn append_integer(&mut self, value: u32) -> &mut Self {
        self.push(' ');
        push_decimal(self, value, 0);
        self
    }

    fn append_real(&mut self, value: f64) -> &mut Self {
        let magnitude = value.abs();
        if value == 0.0 || !value.is_finite() {
            return self.append_text(if value == 0.0 && value.is_sign_negative() {
                " -0"
            } else {
                " 0"
            });
        }
        self.append_text(if value < 0.0 { " -" } else { " " });
        if !FIXED_NOTATION_RANGE.contains(&magnitude) {
            return push_with_exponent(self, magnitude);
        }
        if f64::from(magnitude as u32) == magnitude {
            push_decimal(self, magnitude as u32, 0);
            return self;
        }
        let min_scaled_value = POWERS_OF_TEN[SIGNIFICANT_DIGITS - 1];
        let mut decimals = POWERS_OF_TEN[..POWERS_OF_TEN.len() - 1]
            .iter()
            .filter(|&&power| magnitude * power < min_scaled_value)
            .count();
        let mut digits = (magnitude * POWERS_OF_TEN[decimals] + 0.5) as u32;
        while decimals > 0 && digits.is_multiple_of(10) {
            digits /= 10;
            decimals -= 1;
        }
        push_decimal(self, digits, decimals);
        self
    }
}

/// Writes `digits` with a decimal point before the last `decimals` of them.
fn push_decimal(out: &mut String, mut digits: u32, decimals: usize) {
    let mut reversed = [0_u8; POWERS_OF_TEN.len()];
    let mut length = 0;
    while digits > 0 || length <= decimals {
        reversed[length] = (digits % 10) as u8;
        digits /= 10;
        length += 1;
    }
    for index in (0..length).rev() {
        if index + 1 == decimals {
            out.push('.');
        }
        // The mask lets the compiler prove that the character is one byte of UTF-8.
        out.push(char::from(b'0' | (reversed[index] & 0xf)));
    }
}

#[cold]
fn push_with_exponent(out: &mut String, magnitude: f64) -> &mut String {
    let text = format!("{magnitude:.*e}", SIGNIFICANT_DIGITS - 1);
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let exponent: i32 = exponent.parse().unwrap_or_default();
    out.append_text(mantissa.trim_end_matches('0').trim_end_matches('.'))
        .append_display(format_args!("e{exponent:+03}"))
}
