//! The field player who goes for a free ball.

use super::context::BehaviorContext;
use super::interface::Behavior;
use super::output::BehaviorOutput;
use super::output::get_forward_scan_centre;
use super::phase;
use crate::protocol::Team;
use crate::rules::pitch;
use crate::skills::intercept::{self, InterceptOptions};
use crate::world::WorldModel;

/// Cycles by which the announced receiver of a pass may trail a teammate and still intercept.
const RECEIVER_TEAMMATE_MARGIN: f64 = 3.0;
/// Cycles by which it may trail an opponent.
const RECEIVER_OPPONENT_MARGIN: f64 = 4.0;

/// Intercepts the ball if this player has priority for it.
#[derive(Clone)]
pub(super) struct Intercept;

impl Behavior for Intercept {
    fn act(&mut self, context: &mut BehaviorContext) -> Option<BehaviorOutput> {
        let world = context.world;
        (phase::is_ball_in_play(world) && context.may_touch_ball() && should_intercept(context))
            .then(|| intercept_ball(world))
    }
}

fn should_intercept(context: &BehaviorContext) -> bool {
    let (world, settings) = (context.world, context.get_settings());
    let table = &world.intercept_table;
    let (teammate_margin, opponent_margin) =
        match world.announced_pass.filter(|pass| pass.is_kicked) {
            Some(pass) if pass.receiver == world.uniform_number => {
                (RECEIVER_TEAMMATE_MARGIN, RECEIVER_OPPONENT_MARGIN)
            }
            Some(pass) if pass.receiver == table.teammate.uniform_number => {
                (-RECEIVER_TEAMMATE_MARGIN, settings.chase_margin)
            }
            _ => (0.0, settings.chase_margin),
        };
    // A ball that another player can kick will not keep its trajectory.
    let is_free = table.opponent.cycles > 0.0 && table.teammate.cycles > 0.0;
    let gives_us_set_play =
        !pitch::contains(table.me.point, 0.0) && world.last_kicker_team == Some(Team::Theirs);
    is_free
        && table.me.cycles <= settings.foresight
        && !gives_us_set_play
        && table.me.cycles <= table.teammate.cycles + teammate_margin
        && table.me.cycles <= table.opponent.cycles + opponent_margin
}

/// Runs to the ball: to the earliest point, or a later one if the ball gains ground safely.
pub(super) fn intercept_ball(world: &WorldModel) -> BehaviorOutput {
    /// Cycles of lead over every opponent from which the interception may be delayed.
    const SAFE_LEAD: f64 = 5.0;
    /// Cycles by which it is delayed at most.
    const MAX_DELAY: u32 = 3;
    /// Ball speed along +x, in metres per cycle, above which the ball is faster than a dribble.
    const MIN_FOLLOWING_SPEED: f64 = 0.85;
    /// Cycles before the interception from which the ball is observed in every cycle.
    const FINAL_APPROACH_CYCLES: u32 = 2;
    /// Cycles to the first opponent's touch above which the ball's trajectory is predictable.
    const MIN_UNTOUCHED_CYCLES: f64 = 1.0;
    /// The attention centre's fraction of the way from the space ahead to the next receiver.
    const NEXT_RECEIVER_WEIGHT: f64 = 0.5;
    let mut request = InterceptOptions::at_full_power(world);
    let mut plan = intercept::plan_interception(world, request);
    let lead = world.intercept_table.opponent.cycles - f64::from(plan.cycles);
    let arrival_speed_x = world.ball.motion.velocity.x
        - (plan.point.x - world.ball.get_position().x)
            * (1.0 - world.get_server_params().ball_decay);
    if lead > SAFE_LEAD
        && arrival_speed_x > MIN_FOLLOWING_SPEED
        && plan.cycles > FINAL_APPROACH_CYCLES
        && plan.point.x < pitch::PENALTY_AREA_X
    {
        request.min_cycles = plan.cycles + ((lead - SAFE_LEAD) as u32).min(MAX_DELAY);
        let delayed_plan = intercept::plan_interception(world, request);
        if delayed_plan.cycles <= request.min_cycles {
            plan = delayed_plan;
        }
    }

    let is_predictable = world.ball.velocity_age == 0
        && world.intercept_table.opponent.cycles > MIN_UNTOUCHED_CYCLES;
    // In the last cycle the ball comes within `visible_distance`, at any neck angle.
    let may_look_away = is_predictable && (plan.cycles == 1 || plan.cycles > FINAL_APPROACH_CYCLES);
    // The receiver of a chain's first pass observes the target of the second beforehand.
    let next_receiver = world.announced_pass.and_then(|pass| pass.next_receiver);
    let forward = get_forward_scan_centre(world);
    let centre = next_receiver.map_or(forward, |next| {
        forward.lerp(world.our_team[next].get_position(), NEXT_RECEIVER_WEIGHT)
    });
    BehaviorOutput::scan_around(plan.command, centre)
        .with_max_ball_observation_age(u32::from(may_look_away))
}
