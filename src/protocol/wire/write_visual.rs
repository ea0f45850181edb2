//! Formats `see`, `see_global` and the reply to `look`.

use super::codec::Wire;
use super::names::{CARD_FLAGS, LINES, POSE_FLAGS};
use super::versions::ProtocolFeature;
use crate::geometry::Angle;
use crate::protocol::print::MessageWriter;
use crate::protocol::{
    GlobalObservation, GlobalPlayer, PolarMeasurement, PolarRate, Pose, SeenPlayer, Team,
    ViewQuality, VisualObservation,
};
use crate::rules::UniformNumber;

impl Wire {
    /// Appends a `see` message, without its closing parenthesis.
    pub(super) fn write_visual_observation<'a>(
        &self,
        observation: &VisualObservation,
        out: &'a mut String,
    ) -> &'a mut String {
        out.append_text("(see").append_integer(observation.time);
        for index in 0..=observation.landmarks.len() {
            for unnamed in
                observation.unnamed_landmarks.iter().filter(|it| it.landmark_index == index)
            {
                out.append_text(if unnamed.is_goal { " ((G)" } else { " ((F)" });
                self.write_measurement(unnamed.measurement, None, out).append_text(")");
            }
            if let Some(named) = observation.landmarks.get(index) {
                out.append_text(" ((").append_text(named.landmark.get_name()).append_text(")");
                self.write_measurement(named.measurement, named.change, out).append_text(")");
            }
        }
        if let Some(ball) = observation.ball {
            out.append_text(if ball.in_view { " ((b)" } else { " ((B)" });
            self.write_measurement(ball.measurement, ball.change, out).append_text(")");
        }
        for player in &observation.players {
            self.write_seen_player(player, out);
        }
        for line in &observation.lines {
            out.append_text(" ((").append_text(LINES.get_name(line.line)).append_text(")");
            self.write_measurement(line.measurement, None, out).append_text(")");
        }
        out
    }

    /// Appends a `see_global` message, without its closing parenthesis.
    pub(super) fn write_global_observation<'a>(
        &self,
        observation: &GlobalObservation,
        out: &'a mut String,
    ) -> &'a mut String {
        self.write_global_objects(observation, out.append_text("(see_global"), |player, out| {
            self.write_arm_and_pose(player.pointing, player.pose, out);
            if let Some(card) = player.card
                && self.has_feature(ProtocolFeature::FoulsAndCards)
            {
                out.append_text(" ").append_text(CARD_FLAGS.get_name(card));
            }
        })
    }

    /// Appends what follows `(ok look`. Its only flag is `t`, in every protocol version.
    pub(crate) fn write_look_reply(&self, observation: &GlobalObservation, out: &mut String) {
        self.write_global_objects(observation, out, |player, out| {
            if self.has_feature(ProtocolFeature::DetailedLook) {
                let pose = if player.pose == Pose::Tackling { player.pose } else { Pose::Standing };
                self.write_arm_and_pose(player.pointing, pose, out);
            }
        });
    }

    /// Appends a player's object name, such as `(p "Blue" 1 goalie)`.
    pub(crate) fn write_player_name<'a>(
        &self,
        team: Team,
        uniform_number: Option<UniformNumber>,
        is_goalie: bool,
        out: &'a mut String,
    ) -> &'a mut String {
        out.append_text("(p \"").append_text(self.get_team_name(team)).append_text("\"");
        if let Some(uniform_number) = uniform_number {
            out.append_integer(uniform_number.to_number().into());
        }
        out.append_text(if is_goalie { " goalie)" } else { ")" })
    }

    fn write_global_objects<'a>(
        &self,
        observation: &GlobalObservation,
        out: &'a mut String,
        write_player_flags: impl Fn(&GlobalPlayer, &mut String),
    ) -> &'a mut String {
        out.append_integer(observation.time).append_text(" ((g r) 52.5 0) ((g l) -52.5 0) ((b)");
        out.append_motion(observation.ball).append_text(")");
        for player in &observation.players {
            self.write_player_name(
                player.team,
                Some(player.uniform_number),
                player.goalie,
                out.append_text(" ("),
            );
            out.append_motion(player.motion)
                .append_real(player.body.to_degrees())
                .append_real(player.neck.to_degrees());
            write_player_flags(player, out);
            out.append_text(")");
        }
        out
    }

    fn write_seen_player(&self, player: &SeenPlayer, out: &mut String) {
        let detail = player.detail;
        let uniform_number = detail.map(|detail| detail.uniform_number);
        let is_goalie = detail.is_some_and(|detail| detail.goalie);
        match player.team {
            Some(team) => {
                self.write_player_name(team, uniform_number, is_goalie, out.append_text(" ("))
            }
            None => out.append_text(" ((P)"),
        };
        self.write_measurement(player.measurement, detail.map(|detail| detail.change), out);
        if self.view_quality == ViewQuality::High {
            if let Some(detail) = detail {
                out.append_real(detail.body.to_degrees()).append_real(detail.head.to_degrees());
            }
            self.write_arm_and_pose(player.pointing, player.pose, out);
        }
        out.append_text(")");
    }

    fn write_measurement<'a>(
        &self,
        measurement: PolarMeasurement,
        change: Option<PolarRate>,
        out: &'a mut String,
    ) -> &'a mut String {
        if self.view_quality == ViewQuality::Low {
            return out.append_real(measurement.direction.to_degrees());
        }
        out.append_real(measurement.distance).append_real(measurement.direction.to_degrees());
        match change {
            Some(change) => out.append_real(change.distance).append_real(change.direction),
            None => out,
        }
    }

    fn write_arm_and_pose(&self, arm_direction: Option<Angle>, pose: Pose, out: &mut String) {
        if let Some(direction) = arm_direction
            && self.has_feature(ProtocolFeature::ArmAndTackle)
        {
            out.append_real(direction.to_degrees());
        }
        let required_feature = match pose {
            Pose::Standing => return,
            Pose::Tackling => ProtocolFeature::ArmAndTackle,
            Pose::Kicking => ProtocolFeature::KickFlag,
            Pose::Fouled => ProtocolFeature::FoulsAndCards,
        };
        if self.has_feature(required_feature) {
            out.append_text(" ").append_text(POSE_FLAGS.get_name(pose));
        }
    }
}
