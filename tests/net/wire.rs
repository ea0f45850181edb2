use kickchain::geometry::Vector;
use kickchain::protocol::wire::Request;
use kickchain::protocol::{AudioMessage, Command, Percept, Pose, RefereeCall, Speech, Team, Wire};
use kickchain::rules::motion::Leg;
use kickchain::rules::{Side, UniformNumber, ViewWidth};
use proptest::prelude::*;

use crate::common::{create_short_match, seeded_config};

/// Messages as rcssserver 19 sends them to the left team, A.
const MESSAGES: [&str; 14] = [
    "(init l 1 before_kick_off)",
    "(init l ok)",
    "(sense_body 5 (view_mode high normal) (stamina 8000 0.994682 130600) (speed 0.31 -180) \
     (head_angle 12) (kick 1) (dash 2) (turn 3) (say 4) (turn_neck 5) (catch 6) (move 7) \
     (change_view 8) (change_focus 9) (arm (movable 1) (expires 16) (target 4.9 10) (count 10)) \
     (focus (target r 1) (count 11)) (tackle (expires 3) (count 12)) (collision (ball) (post)) \
     (foul (charged 2) (card yellow)) (focus_point 3 5))",
    "(see 5 ((f c) 1.00346 0 0 0) ((f r t) 63.3929 -32) ((g r) 53.3083 0) ((b) 0.990902 0 -0.02 0.1) \
     ((p \"A\") 40.4 3 -20 k) ((P) 1.5 170) ((p \"B\" 1 goalie) 11.4346 -1 0 0 180 180 t) ((l r) 53.5 90))",
    "(see_global 5 ((g r) 52.5 0) ((g l) -52.5 0) ((b) 0 0 1.5e-05 -2e-17) \
     ((p \"A\" 1 goalie) -1 0 0 0 0 0 y) ((p \"B\" 1) 10.1959 -0.176554 0 0 180 0 45 k y))",
    "(hear 0 referee kick_off_l)",
    "(hear 9 referee goal_r_12)",
    "(hear 9 referee yellow_card_l_11)",
    "(hear 2 -30 our 7 \"a (b)\")",
    "(hear 2 self \"x\")",
    "(hear 0 online_coach_left (freeform \"hi there\"))",
    "(change_player_type 1 3)",
    "(ok clang (ver 7 8))",
    "(think)",
];

fn create_codec() -> Wire {
    Wire::new(Side::Left, "A", "B")
}

#[test]
fn server_messages_round_trip() {
    for text in MESSAGES {
        let percept = create_codec().read_percept(text).unwrap_or_else(|| panic!("{text}"));
        assert!(!matches!(
            percept,
            Percept::Hear { message: AudioMessage::Referee(RefereeCall::Other(_)), .. }
        ));
        assert_eq!(create_codec().format_percept(&percept), text);
    }
    let Some(Percept::Visual(observation)) = create_codec().read_percept(MESSAGES[3]) else {
        panic!()
    };
    let [far, out_of_view, near] = observation.players[..] else { panic!() };
    assert_eq!(
        (far.team, far.pointing, far.pose),
        (Some(Team::Ours), Some((-20.0).into()), Pose::Kicking)
    );
    assert_eq!((out_of_view.team, near.team), (None, Some(Team::Theirs)));
    assert!(near.detail.unwrap().goalie && near.pointing.is_none());
}

#[test]
fn unknown_messages_and_groups_are_skipped() {
    let read = |text| create_codec().read_percept(text);
    assert_eq!(read("(weather 3 (rain 1))"), None);
    assert_eq!(read("(see 1 ((f z) 1 2) ((dog (big)) 3 4) ((b) 5 6))"), read("(see 1 ((b) 5 6))"));
    assert_eq!(read("(sense_body 1 (mood (a b)) (kick 2 3))"), read("(sense_body 1 (kick 2))"));
    let text = "(server_param (team_l_start \"a ) b\")(novelty 2)(ball_decay 0.5))";
    assert!(matches!(read(text), Some(Percept::ServerParams(server)) if server.ball_decay == 0.5));
    assert_eq!(read(&format!("(see 1 {}", "(".repeat(100_000))), None);
}

#[test]
fn percepts_and_commands_of_a_match_round_trip() {
    let mut game = create_short_match();
    let mut observation_count = 0;
    while !game.is_over() {
        game.step_observed(|id, percepts, commands| {
            let codec = Wire::new(id.side, "A", "B");
            for percept in percepts {
                observation_count += usize::from(matches!(percept, Percept::Visual(_)));
                assert_eq!(
                    codec.read_percept(&codec.format_percept(percept)).as_ref(),
                    Some(percept)
                );
            }
            let text: String = commands.iter().map(Command::to_string).collect();
            assert_eq!(codec.read_commands(&text).collect::<Vec<_>>(), commands);
        });
        let global = Percept::GlobalVisual(game.stadium.observe_global_state(Side::Left));
        assert_eq!(
            create_codec().read_percept(&create_codec().format_percept(&global)),
            Some(global)
        );
    }
    assert!(observation_count > 4000);
}

#[test]
fn alternative_syntax_is_parsed_up_to_the_first_error() {
    let text = "(dash 50) (attentionto r 3)(attentionto our 12)(ear (off B complete))(score)(turn x)(done)";
    assert_eq!(
        create_codec().read_requests(text).collect::<Vec<_>>(),
        [
            Request::Command(Command::Dash(Leg { power: 50.0, direction: 0.0 })),
            Request::Command(Command::AttentionTo(Some((
                Team::Theirs,
                UniformNumber::new(3).unwrap()
            )))),
            Request::Ignored,
            Request::Command(Command::Ear { on: false, team: Some(Team::Theirs) }),
            Request::Score,
            Request::Malformed,
        ]
    );
    let speech = Command::Say(Speech::from("a)(done").unwrap());
    assert_eq!(create_codec().read_commands("(say a)(done)").collect::<Vec<_>>(), [speech]);
    assert_eq!(Command::Say(Speech::from("\")(bye)").unwrap()).to_string(), "");
    assert_eq!(Command::Turn { moment: f64::NAN }.to_string(), "(turn 0.0)");
}

proptest! {
    #![proptest_config(seeded_config())]

    #[test]
    fn command_reals_round_trip_exactly(power in any::<f64>(), direction in -200.0..200.0, on: bool) {
        let leg = Some(Leg { power, direction });
        let commands = [
            Command::DashLegs { left: leg.filter(|_| on), right: leg },
            Command::Kick { power, direction },
            Command::Tackle { direction, foul: on },
            Command::Move(Vector::new(power, direction)),
            Command::PointTo(on.then_some((power, direction))),
            Command::ChangeFocus { distance: power, direction },
            Command::ChangeView(ViewWidth::Wide),
            Command::Freeform("(a b)".into()),
            Command::Eye(on),
        ];
        let text: String = commands.iter().map(Command::to_string).collect();
        prop_assert_eq!(create_codec().read_commands(&text).collect::<Vec<_>>(), commands);
    }

    #[test]
    fn reals_are_sent_with_six_digits(mantissa in -10.0..10.0_f64, exponent in -8..8) {
        let stamina = mantissa * 10_f64.powi(exponent);
        let body = Percept::Body(kickchain::protocol::BodySense { stamina, ..Default::default() });
        let Some(Percept::Body(read)) = create_codec().read_percept(&create_codec().format_percept(&body)) else { panic!() };
        prop_assert_eq!(read.stamina, format!("{stamina:.5e}").parse::<f64>().unwrap());
    }

    #[test]
    fn corrupted_message_is_rejected_or_round_trips(
        text in proptest::sample::select(&MESSAGES[..]),
        index: proptest::sample::Index,
        replacement in "[()\" 0-9a-zé.-]{0,3}",
    ) {
        let index = index.index(text.len());
        let corrupted = format!("{}{replacement}{}", &text[..index], &text[index + 1..]);
        if let Some(percept) = create_codec().read_percept(&corrupted) {
            prop_assert!(create_codec().read_percept(&create_codec().format_percept(&percept)).is_some());
        }
        prop_assert!(create_codec().read_requests(&corrupted).count() <= corrupted.len());
    }
}
