//! The wire names of enum values.

use crate::protocol::{Card, Pose, ViewQuality};
use crate::rules::{Line, ViewWidth};

/// A two-way mapping between values and their wire names.
pub(super) struct NameTable<T: 'static>(&'static [(T, &'static str)]);

pub(super) const VIEW_WIDTHS: NameTable<ViewWidth> = NameTable(&[
    (ViewWidth::Narrow, "narrow"),
    (ViewWidth::Normal, "normal"),
    (ViewWidth::Wide, "wide"),
]);
pub(super) const VIEW_QUALITIES: NameTable<ViewQuality> =
    NameTable(&[(ViewQuality::High, "high"), (ViewQuality::Low, "low")]);
pub(super) const LINES: NameTable<Line> = NameTable(&[
    (Line::Left, "l l"),
    (Line::Right, "l r"),
    (Line::Top, "l t"),
    (Line::Bottom, "l b"),
]);
pub(super) const POSE_FLAGS: NameTable<Pose> =
    NameTable(&[(Pose::Kicking, "k"), (Pose::Tackling, "t"), (Pose::Fouled, "f")]);
pub(super) const CARD_FLAGS: NameTable<Card> = NameTable(&[(Card::Yellow, "y"), (Card::Red, "r")]);
pub(super) const CARD_COLOURS: NameTable<Card> =
    NameTable(&[(Card::Yellow, "yellow"), (Card::Red, "red")]);

impl<T: Copy + PartialEq> NameTable<T> {
    pub fn find_value(&self, name: &str) -> Option<T> {
        self.0.iter().find(|&&(_, entry_name)| entry_name == name).map(|&(value, _)| value)
    }

    /// Returns the name of `value`, or the empty string if it has none.
    pub fn get_name(&self, value: T) -> &'static str {
        self.0.iter().find(|&&(entry_value, _)| entry_value == value).map_or("", |&(_, name)| name)
    }
}
