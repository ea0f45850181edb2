//! The sensor models, which produce exactly the values that the server's messages would carry.

mod body;
mod global;
mod hearing;
mod lane_noise;
mod lines;
mod measurement;
mod percept_list;
mod percepts;
mod rounding;
mod speech_queue;
mod vision;
mod visual_sensor;

pub(super) use rounding::round_to_wire_precision;
pub(super) use speech_queue::SpeechQueue;
