//! Encoding of the team's say messages. A player's message is one integer in ten base-70 digits.

use arrayvec::ArrayVec;

use crate::geometry::Vector;
use crate::protocol::{Speech, Team};
use crate::rules::motion::Motion;
use crate::rules::{TEAM_SIZE, UniformNumber};

const ALPHABET: &[u8; 70] =
    b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.+-*/?<>";
/// The index in [`ALPHABET`] of each byte that it contains.
const DIGIT_BY_BYTE: [Option<u8>; 256] = {
    let mut digits = [None; 256];
    let mut index = 0;
    while index < ALPHABET.len() {
        digits[ALPHABET[index] as usize] = Some(index as u8);
        index += 1;
    }
    digits
};
const MESSAGE_LENGTH: usize = 10;
/// The least significant digit identifies the message type.
const PASS_TAG: u64 = 0;
const PASS_COMING_TAG: u64 = 1;
const BALL_TAG: u64 = 2;
const PLAYERS_TAG: u64 = 3;
const TAG_COUNT: u64 = 4;
/// The maximum age of an observation in a message, in cycles.
pub const MAX_OBSERVATION_AGE: u32 = 2;

/// A quantization grid centred on the origin, with `steps` points along x and y.
struct Grid {
    corner: Vector,
    steps: [u64; 2],
}

/// Resolution: about 0.1 m.
const BALL_POSITION: Grid = Grid { corner: Vector::new(54.0, 36.0), steps: [1081, 721] };
/// Resolution: 0.04 m per cycle.
const BALL_VELOCITY: Grid = Grid { corner: Vector::new(3.0, 3.0), steps: [151, 151] };
/// Resolution: about 0.8 m.
const PLAYER_POSITION: Grid = Grid { corner: Vector::new(53.0, 35.0), steps: [133, 89] };

/// The sender's observation of a player.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlayerObservation {
    /// The player's team.
    pub team: Team,
    /// The player's uniform number.
    pub uniform_number: UniformNumber,
    /// The position, in the team's own frame.
    pub position: Vector,
    /// Cycles since the observation.
    pub age: u32,
}

/// A player's say message. The ball is predicted one cycle ahead, to when the message is heard.
#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    /// The sender has just passed.
    Pass {
        /// The intended receiver.
        receiver: UniformNumber,
        /// The ball's position and velocity.
        ball: Motion,
        /// The target point of the pass.
        target: Vector,
        /// The teammate to which the receiver is expected to pass next.
        next_receiver: Option<UniformNumber>,
    },
    /// The sender is making a preparatory kick for a pass.
    PassComing {
        /// The intended receiver.
        receiver: UniformNumber,
        /// The ball's position and velocity.
        ball: Motion,
        /// The target point of the pass.
        target: Vector,
        /// The teammate to which the receiver is expected to pass next.
        next_receiver: Option<UniformNumber>,
    },
    /// The ball and one player.
    Ball {
        /// The ball's position and velocity.
        ball: Motion,
        /// An observed player.
        player: PlayerObservation,
    },
    /// Three observed players.
    Players([PlayerObservation; 3]),
}

/// A mixed-radix integer, used as a stack of digits.
struct Digits(u64);

impl Digits {
    fn push_digit(&mut self, digit: u64, radix: u64) {
        self.0 = self.0 * radix + digit.min(radix - 1);
    }

    fn pop_digit(&mut self, radix: u64) -> u64 {
        let digit = self.0 % radix;
        self.0 /= radix;
        digit
    }

    fn push_vector(&mut self, vector: Vector, grid: &Grid) {
        let axes = [(vector.x, grid.corner.x), (vector.y, grid.corner.y)];
        for ((value, limit), steps) in axes.into_iter().zip(grid.steps) {
            self.push_digit(((value / limit + 1.0) / 2.0 * (steps - 1) as f64 + 0.5) as u64, steps);
        }
    }

    #[inline]
    fn pop_vector(&mut self, grid: &Grid) -> Vector {
        let mut pop_fraction =
            |steps: u64| self.pop_digit(steps) as f64 / (steps - 1) as f64 * 2.0 - 1.0;
        let y = pop_fraction(grid.steps[1]) * grid.corner.y;
        Vector::new(pop_fraction(grid.steps[0]) * grid.corner.x, y)
    }

    fn push_ball(&mut self, ball: Motion) {
        self.push_vector(ball.position, &BALL_POSITION);
        self.push_vector(ball.velocity, &BALL_VELOCITY);
    }

    fn pop_ball(&mut self) -> Motion {
        let velocity = self.pop_vector(&BALL_VELOCITY);
        Motion { position: self.pop_vector(&BALL_POSITION), velocity }
    }

    fn push_uniform_number(&mut self, uniform_number: UniformNumber) {
        self.push_digit(uniform_number.index() as u64, TEAM_SIZE as u64);
    }

    fn pop_uniform_number(&mut self) -> UniformNumber {
        UniformNumber::from_index(self.pop_digit(TEAM_SIZE as u64) as usize)
    }

    fn push_observation(&mut self, observation: &PlayerObservation) {
        self.push_digit(u64::from(observation.team == Team::Theirs), 2);
        self.push_uniform_number(observation.uniform_number);
        self.push_vector(observation.position, &PLAYER_POSITION);
        self.push_digit(observation.age.into(), u64::from(MAX_OBSERVATION_AGE) + 1);
    }

    #[inline]
    fn pop_observation(&mut self) -> PlayerObservation {
        let age = self.pop_digit(u64::from(MAX_OBSERVATION_AGE) + 1) as u32;
        let position = self.pop_vector(&PLAYER_POSITION);
        let uniform_number = self.pop_uniform_number();
        PlayerObservation {
            team: [Team::Ours, Team::Theirs][self.pop_digit(2) as usize],
            uniform_number,
            position,
            age,
        }
    }
}

impl Message {
    /// Encodes the message, quantizing its positions and velocities.
    pub fn to_speech(&self) -> Speech {
        let mut digits = Digits(0);
        let tag = match self {
            Self::Pass { receiver, ball, target, next_receiver }
            | Self::PassComing { receiver, ball, target, next_receiver } => {
                // Nobody passes to itself, so the receiver's own number stands for none.
                digits.push_uniform_number(next_receiver.unwrap_or(*receiver));
                digits.push_uniform_number(*receiver);
                digits.push_vector(*target, &PLAYER_POSITION);
                digits.push_ball(*ball);
                if matches!(self, Self::Pass { .. }) { PASS_TAG } else { PASS_COMING_TAG }
            }
            Self::Ball { ball, player } => {
                digits.push_observation(player);
                digits.push_ball(*ball);
                BALL_TAG
            }
            Self::Players(players) => {
                players.iter().rev().for_each(|player| digits.push_observation(player));
                PLAYERS_TAG
            }
        };
        digits.push_digit(tag, TAG_COUNT);
        let mut speech = Speech::new();
        for _ in 0..MESSAGE_LENGTH {
            speech.push(ALPHABET[digits.pop_digit(ALPHABET.len() as u64) as usize].into());
        }
        speech
    }

    /// Decodes a message. `None` if `speech` has the wrong length or an invalid character.
    pub fn from_speech(speech: &str) -> Option<Self> {
        if speech.len() != MESSAGE_LENGTH {
            return None;
        }
        let mut digits = Digits(0);
        for character in speech.bytes().rev() {
            let digit = DIGIT_BY_BYTE[usize::from(character)]?;
            digits.push_digit(digit.into(), ALPHABET.len() as u64);
        }
        Some(match digits.pop_digit(TAG_COUNT) {
            tag @ (PASS_TAG | PASS_COMING_TAG) => {
                let ball = digits.pop_ball();
                let target = digits.pop_vector(&PLAYER_POSITION);
                let receiver = digits.pop_uniform_number();
                let next_receiver =
                    Some(digits.pop_uniform_number()).filter(|next| *next != receiver);
                if tag == PASS_TAG {
                    Self::Pass { receiver, ball, target, next_receiver }
                } else {
                    Self::PassComing { receiver, ball, target, next_receiver }
                }
            }
            BALL_TAG => Self::Ball { ball: digits.pop_ball(), player: digits.pop_observation() },
            _ => Self::Players(std::array::from_fn(|_| digits.pop_observation())),
        })
    }
}

/// The coach's message: each opponent's player type, where known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OpponentTypes(pub [Option<usize>; TEAM_SIZE]);

impl OpponentTypes {
    /// Encodes the types as freeform text.
    pub fn to_text(&self) -> String {
        let words = self.0.map(|id| id.map_or("?".to_owned(), |id| id.to_string()));
        format!("types {}", words.join(" "))
    }

    /// Decodes the coach's freeform text. `None` if it is another message.
    pub fn from_text(text: &str) -> Option<Self> {
        let words = text.strip_prefix("types ")?.split(' ').take(TEAM_SIZE);
        let ids: ArrayVec<_, TEAM_SIZE> = words.map(|word| word.parse().ok()).collect();
        ids.into_inner().ok().map(Self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_messages_fit_in_ten_characters() {
        let receiver = UniformNumber::from_index(10);
        let (target, age) = (PLAYER_POSITION.corner, MAX_OBSERVATION_AGE);
        let player = PlayerObservation {
            team: Team::Theirs,
            uniform_number: receiver,
            position: target,
            age,
        };
        let other = PlayerObservation { team: Team::Ours, position: -target, ..player };
        let ball = Motion { position: BALL_POSITION.corner, velocity: BALL_VELOCITY.corner };
        for message in [
            Message::Pass {
                receiver,
                ball,
                target,
                next_receiver: Some(UniformNumber::from_index(3)),
            },
            Message::PassComing { receiver, ball, target, next_receiver: None },
            Message::Ball { ball, player },
            Message::Players([other, player, player]),
        ] {
            assert_eq!(Message::from_speech(&message.to_speech()), Some(message));
        }
    }

    #[test]
    fn ball_quantization_error_is_bounded() {
        let ball =
            Motion { position: Vector::new(-12.34, 5.67), velocity: Vector::new(1.23, -2.0) };
        let original = Message::Pass {
            receiver: UniformNumber::FIRST,
            ball,
            target: Vector::ZERO,
            next_receiver: None,
        };
        let Some(Message::Pass { ball: decoded, .. }) = Message::from_speech(&original.to_speech())
        else {
            panic!("the decoded message is not a pass");
        };
        assert!(decoded.position.distance(ball.position) < 0.08);
        assert!(decoded.velocity.distance(ball.velocity) < 0.03);
    }
}
