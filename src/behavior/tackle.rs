//! Tackling a ball that the opponents would win, or that would enter our goal.

use super::context::BehaviorContext;
use super::interface::Behavior;
use super::output::BehaviorOutput;
use super::phase;
use crate::geometry::{inverse_lerp, to_indicator};
use crate::rules::motion::Motion;
use crate::rules::{goal, pitch, touch};
use crate::skills::tackle;
use crate::world::reach::ReachModelBatch;
use crate::world::{InterceptEstimate, WorldModel};

/// Metres from our goal within which an opponent with the ball is about to shoot.
const SHOOTING_RANGE: f64 = 16.0;
/// The minimum success probability of a tackle on a ball that would enter our goal.
const MIN_GOAL_SAVING_PROBABILITY: f64 = 0.1;
/// Cycles to an opponent's touch within which the ball is contested.
const MAX_CONTEST_CYCLES: f64 = 2.0;
/// An intercept estimate is up to this many cycles below its whole number of cycles.
const INTERCEPT_TIE_BREAK: f64 = 0.5;
/// Metres outside a post that count as the goal, to allow for the ball's noise.
const POST_MARGIN: f64 = 0.8;

/// Tackles if the success probability reaches the threshold for the danger.
#[derive(Clone)]
pub(super) struct Tackle;

impl Behavior for Tackle {
    fn act(&mut self, context: &mut BehaviorContext) -> Option<BehaviorOutput> {
        let world = context.world;
        (phase::is_ball_in_play(world) && context.may_touch_ball() && should_tackle(context))
            .then(|| tackle_ball(world))
    }
}

fn should_tackle(context: &BehaviorContext) -> bool {
    let (world, settings) = (context.world, context.get_settings());
    let (table, probability) =
        (&world.intercept_table, tackle::compute_success_probability(world, false));
    if probability == 0.0 {
        return false;
    }
    let concedes_goal = is_heading_into_our_goal(world, world.ball.motion)
        && !pitch::contains(table.get_our_earliest().point, 0.0);
    let opponent_can_kick = table.opponent.cycles < 0.0;
    let is_contested = opponent_can_kick
        || (table.opponent.cycles < table.get_our_earliest().cycles.ceil() - INTERCEPT_TIE_BREAK
            && table.opponent.cycles <= MAX_CONTEST_CYCLES);
    let min_probability = if concedes_goal {
        MIN_GOAL_SAVING_PROBABILITY
    } else if opponent_can_kick
        && world.ball.get_position().distance(pitch::OUR_GOAL) < SHOOTING_RANGE
    {
        settings.last_ditch_chance
    } else {
        settings.tackle_chance
    };
    (is_contested || concedes_goal)
        && probability >= min_probability
        && table.teammate.cycles >= 0.0
        && (concedes_goal || !risks_foul_near_goal(world))
}

/// Whether a tackle could be called as a foul, where the free kick is dangerous.
fn risks_foul_near_goal(world: &WorldModel) -> bool {
    /// Metres from our goal within which a free kick is dangerous.
    const FREE_KICK_RANGE: f64 = 36.0;
    /// Metres per cycle above which an opponent is taken to have dashed.
    const MIN_DASHING_SPEED: f64 = 0.1;
    let (holder, ball) = (world.intercept_table.opponent, world.ball.get_position());
    let (opponent, origin) = (&world.their_team[holder.uniform_number], world.me.get_position());
    holder.cycles < 0.0
        && ball.distance(pitch::OUR_GOAL) < FREE_KICK_RANGE
        && opponent.motion.velocity.length() > MIN_DASHING_SPEED
        && touch::is_tackle_from_behind(
            ball - origin,
            opponent.get_position() - origin,
            opponent.heading,
            world.me.player_type.player_size + opponent.get_player_type(&world.rules).player_size,
        )
}

/// Tackles in the direction whose ball trajectory scores highest.
pub(super) fn tackle_ball(world: &WorldModel) -> BehaviorOutput {
    /// The value of possession, in metres of distance from our goal.
    const POSSESSION_VALUE: f64 = 30.0;
    /// The value of a goal, in the same unit.
    const GOAL_VALUE: f64 = 200.0;
    /// Cycles of lead or lag at which possession is certain.
    const DECISIVE_LEAD: f64 = 3.0;
    /// The fraction of the possession value that a ball out of play has.
    const OUT_OF_PLAY_POSSESSION: f64 = 0.2;
    /// Metres by which the distance from our goal may exceed that from our goal line in the score.
    const MAX_LATERAL_GAIN: f64 = 15.0;
    let mut teammates = ReachModelBatch::from_team(&world.our_team, &world.rules, |_, _, _| {});
    teammates.remove_model(world.uniform_number);
    let (opponents, decay) =
        (world.build_opponent_reach_models(), world.get_server_params().ball_decay);
    let score_trajectory = |ball: Motion| {
        let next_ball = ball.apply_inertia(decay);
        let ours = InterceptEstimate::from_reach_models(next_ball, decay, &teammates);
        let theirs = InterceptEstimate::from_reach_models(next_ball, decay, &opponents);
        let touch = if ours.cycles < theirs.cycles { ours.point } else { theirs.point };
        let stays_in_play = pitch::contains(touch, 0.0);
        let possession = if stays_in_play {
            inverse_lerp(theirs.cycles - ours.cycles, -DECISIVE_LEAD, DECISIVE_LEAD)
        } else {
            OUT_OF_PLAY_POSSESSION
        };
        let is_goal =
            !stays_in_play && goal::is_on_target(ball, POST_MARGIN, world.get_server_params());
        let is_own_goal = is_heading_into_our_goal(world, ball);
        touch.distance(pitch::OUR_GOAL).min(touch.x + pitch::HALF_LENGTH + MAX_LATERAL_GAIN)
            + POSSESSION_VALUE * possession
            + GOAL_VALUE * (to_indicator(is_goal) - to_indicator(is_own_goal))
    };
    let (command, _) = tackle::select_best_tackle(world, false, score_trajectory);
    BehaviorOutput::watch_ball(world, command)
}

/// Whether the untouched `ball` would roll into our goal, or just past a post.
pub(super) fn is_heading_into_our_goal(world: &WorldModel, ball: Motion) -> bool {
    let mirrored = Motion { position: -ball.position, velocity: -ball.velocity };
    goal::is_on_target(mirrored, POST_MARGIN, world.get_server_params())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Vector;
    use crate::rules::UniformNumber;
    use crate::world::PlayerTrack;

    #[test]
    fn only_a_tackle_through_a_running_opponent_near_our_goal_risks_a_foul() {
        let risks_foul = |x, opponent_y, speed| {
            let (mut world, number) = (WorldModel::default(), UniformNumber::from_index(8));
            world.me.kinematics.motion.position = Vector::new(x, 0.0);
            world.ball.motion = Motion::at_rest(Vector::new(x - 1.5, 0.0));
            let heading = Vector::new(-1.0, 0.0);
            let motion =
                Motion { position: Vector::new(x - 0.8, opponent_y), velocity: heading * speed };
            world.their_team[number] = PlayerTrack::from_exact_state(motion, heading, None);
            let holder = &mut world.intercept_table.opponent;
            (holder.uniform_number, holder.cycles) = (number, -0.5);
            risks_foul_near_goal(&world)
        };
        assert!(risks_foul(-30.0, 0.3, 0.4));
        assert!(!risks_foul(-30.0, 0.7, 0.4), "beside the tackle");
        assert!(!risks_foul(-30.0, 0.3, 0.0), "standing");
        assert!(!risks_foul(0.0, 0.3, 0.4), "in midfield");
    }
}
