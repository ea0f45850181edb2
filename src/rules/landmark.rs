//! The flags, goals and lines that a player uses for localization, in the stadium's frame.

use crate::geometry::Vector;

/// Names and positions, in the order in which the server reports them.
const LANDMARKS: [(&str, f64, f64); 55] = [
    ("f c", 0.0, 0.0),
    ("f c t", 0.0, -34.0),
    ("f c b", 0.0, 34.0),
    ("f r t", 52.5, -34.0),
    ("f r b", 52.5, 34.0),
    ("f l t", -52.5, -34.0),
    ("f l b", -52.5, 34.0),
    ("f g r b", 52.5, 7.01),
    ("g r", 52.5, 0.0),
    ("f g r t", 52.5, -7.01),
    ("f g l b", -52.5, 7.01),
    ("g l", -52.5, 0.0),
    ("f g l t", -52.5, -7.01),
    ("f p r b", 36.0, 20.16),
    ("f p r c", 36.0, 0.0),
    ("f p r t", 36.0, -20.16),
    ("f p l b", -36.0, 20.16),
    ("f p l c", -36.0, 0.0),
    ("f p l t", -36.0, -20.16),
    ("f t 0", 0.0, -39.0),
    ("f t r 10", 10.0, -39.0),
    ("f t r 20", 20.0, -39.0),
    ("f t r 30", 30.0, -39.0),
    ("f t r 40", 40.0, -39.0),
    ("f t r 50", 50.0, -39.0),
    ("f t l 10", -10.0, -39.0),
    ("f t l 20", -20.0, -39.0),
    ("f t l 30", -30.0, -39.0),
    ("f t l 40", -40.0, -39.0),
    ("f t l 50", -50.0, -39.0),
    ("f b 0", 0.0, 39.0),
    ("f b r 10", 10.0, 39.0),
    ("f b r 20", 20.0, 39.0),
    ("f b r 30", 30.0, 39.0),
    ("f b r 40", 40.0, 39.0),
    ("f b r 50", 50.0, 39.0),
    ("f b l 10", -10.0, 39.0),
    ("f b l 20", -20.0, 39.0),
    ("f b l 30", -30.0, 39.0),
    ("f b l 40", -40.0, 39.0),
    ("f b l 50", -50.0, 39.0),
    ("f r 0", 57.5, 0.0),
    ("f r t 10", 57.5, -10.0),
    ("f r t 20", 57.5, -20.0),
    ("f r t 30", 57.5, -30.0),
    ("f r b 10", 57.5, 10.0),
    ("f r b 20", 57.5, 20.0),
    ("f r b 30", 57.5, 30.0),
    ("f l 0", -57.5, 0.0),
    ("f l t 10", -57.5, -10.0),
    ("f l t 20", -57.5, -20.0),
    ("f l t 30", -57.5, -30.0),
    ("f l b 10", -57.5, 10.0),
    ("f l b 20", -57.5, 20.0),
    ("f l b 30", -57.5, 30.0),
];

/// A flag or the centre of a goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Landmark(u8);

impl Landmark {
    /// The positions in the order of [`Self::all`], contiguous for SIMD.
    pub(crate) const POSITIONS: &[Vector; LANDMARKS.len()] = &{
        let mut positions = [Vector::ZERO; LANDMARKS.len()];
        let mut index = 0;
        while index < LANDMARKS.len() {
            let (_, x, y) = LANDMARKS[index];
            positions[index] = Vector::new(x, y);
            index += 1;
        }
        positions
    };

    /// All landmarks, in the server's order.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..LANDMARKS.len() as u8).map(Self)
    }

    /// The landmark at `index` in [`Self::all`].
    ///
    /// # Panics
    /// If `index` is 55 or more.
    #[inline]
    pub fn from_index(index: usize) -> Self {
        assert!(index < LANDMARKS.len());
        Self(index as u8)
    }

    /// The protocol name without its parentheses, such as `f p l t`.
    pub fn get_name(self) -> &'static str {
        LANDMARKS[usize::from(self.0)].0
    }

    /// The position in metres.
    #[inline]
    pub fn get_position(self) -> Vector {
        Self::POSITIONS[usize::from(self.0)]
    }
}

/// A boundary of the pitch. The top is at negative y.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Line {
    /// The goal line at -x.
    Left,
    /// The goal line at +x.
    Right,
    /// The touchline at -y.
    Top,
    /// The touchline at +y.
    Bottom,
}
