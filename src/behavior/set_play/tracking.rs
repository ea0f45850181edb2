//! Starts, updates and ends a player's [`SetPlayPlan`].

use super::cover::is_covering;
use super::plan::SetPlayPlan;
use crate::behavior::context::BehaviorContext;
use crate::behavior::free_kick::{SIEGE_WAIT_CYCLES, get_siege_positions, is_siege_due};
use crate::behavior::phase;
use crate::geometry::Vector;
use crate::rules::{TEAM_SIZE, UniformNumber, pitch};
use crate::tactics::{HomePositions, Restart, RestartKind, get_formation_index};
use crate::world::WorldModel;

/// The y below which the ball is on the mirrored wing, in metres. It is not 0, because players must
/// agree about a ball on the centre axis in spite of their observation errors.
const MIRRORED_BALL_Y: f64 = -1.5;
/// The distance from the ball within which a teammate is taken to be the taker, in metres.
const TAKER_DISTANCE: f64 = 2.0;
/// Cycles from the taker's arrival to the kick. They cover its last steps and its scan, so that
/// runners can time their runs to a taker that arrives late.
const PREPARATION_CYCLES: f64 = 14.0;

pub(in crate::behavior) fn update_plan(context: &mut BehaviorContext) {
    let (world, previous) = (context.world, context.state.set_play.take());
    context.state.set_play = if phase::is_ball_in_play(world) {
        previous.and_then(|plan| continue_after_kick(world, plan))
    } else if world.ball.is_lost() {
        previous.filter(|_| phase::is_set_play(world))
    } else {
        build_plan(context, previous.filter(|_| world.referee.mode_age > 1).as_deref())
            .map(Box::new)
    };
}

fn continue_after_kick(world: &WorldModel, mut plan: Box<SetPlayPlan>) -> Option<Box<SetPlayPlan>> {
    /// Metres in front of the goal line to which a wall advances, so that it can reach a shot in time.
    const WALL_ADVANCE: f64 = 2.0;
    let table = &world.intercept_table;
    let [ours, theirs] = [table.get_our_earliest().cycles, table.opponent.cycles];
    let [takers, defenders] = if plan.restart.is_ours { [ours, theirs] } else { [theirs, ours] };
    let is_ball_lost = defenders < 0.0 && takers > 0.0;
    plan.cycles_since_kick += 1;
    for position in plan.positions.iter_mut().filter(|position| position.x <= -pitch::HALF_LENGTH) {
        position.x = WALL_ADVANCE - pitch::HALF_LENGTH;
    }
    plan.cycles_to_kick = plan.cycles_to_kick.min(0.0);
    (!is_ball_lost && f64::from(plan.cycles_since_kick) <= plan.routine.duration).then_some(plan)
}

fn find_restart(world: &WorldModel) -> Option<Restart> {
    let (referee, ball) = (&world.referee, world.ball.get_position());
    let is_ours = referee.mode.get_awarded_side()? == world.side;
    let is_in_area = pitch::is_in_penalty_area(if is_ours { ball } else { -ball }, 0.0);
    let (kind, _) =
        RestartKind::from_play_mode(referee.mode, referee.caught_by.is_some(), is_in_area)?;
    Some(Restart { kind, is_ours })
}

fn build_plan(context: &BehaviorContext, previous: Option<&SetPlayPlan>) -> Option<SetPlayPlan> {
    let (world, tactics) = (context.world, context.tactics);
    let (restart, ball) = (find_restart(world)?, world.ball.get_position());
    let (set_play, is_siege) = (&context.set_plays[restart], is_siege_due(context));
    let formation = set_play.formation.as_ref().filter(|_| !is_siege);
    let routine = set_play.routine.clone().filter(|routine| routine.covers_ball(ball));
    let routine = routine.or_else(|| formation.map(|_| Default::default()))?;
    let mut positions = match formation {
        Some(formation) => context.get_formation_positions(formation, ball),
        None if is_siege => get_siege_positions(context, ball, world.estimate_offside_line()),
        None if restart.kind == RestartKind::KickOff => {
            context.get_formation_positions(&tactics.kick_off, ball)
        }
        None if restart.is_ours => context.get_formation_positions(&tactics.attack, ball),
        None => context.get_formation_positions(&tactics.defence, ball),
    };

    let is_mirrored = ball.y < MIRRORED_BALL_Y;
    let orient =
        |vector: Vector| Vector::new(vector.x, if is_mirrored { -vector.y } else { vector.y });
    let entries = previous
        .filter(|plan| plan.is_mirrored == is_mirrored)
        .map_or_else(|| find_routine_entries(context, is_mirrored), |plan| plan.entries);
    let parts = entries.map(|entry| {
        let mut part = routine.players.get(&entry).copied().unwrap_or_default();
        part.position =
            part.position.map(orient).or(part.from_ball.map(|offset| ball + orient(offset)));
        (part.shift, part.run) = (orient(part.shift), orient(part.run));
        part
    });
    for (position, part) in positions.iter_mut().zip(&parts) {
        *position = part.position.unwrap_or(*position) + part.shift;
    }

    let is_at_ball = world.our_team.compute_nearest_distance(ball) < TAKER_DISTANCE;
    let cycles_at_ball = previous.and_then(|plan| plan.cycles_at_ball).map(|cycles| cycles + 1);
    let cycles_at_ball = cycles_at_ball.or(is_at_ball.then_some(0));
    let wait = if is_siege { routine.wait.max(SIEGE_WAIT_CYCLES.into()) } else { routine.wait };
    // The pause after an offence precedes the wait.
    let mode_age = world.referee.mode.get_set_play_taker().map_or(0, |_| world.referee.mode_age);
    let cycles_to_kick = cycles_at_ball.map_or(f64::INFINITY, |cycles| {
        (wait - f64::from(mode_age)).max(PREPARATION_CYCLES - f64::from(cycles))
    });
    Some(SetPlayPlan {
        restart,
        taker: UniformNumber::all().find(|number| Some(entries[number.index()]) == routine.taker),
        is_covering: routine.cover.is_some_and(|surplus| is_covering(context, &positions, surplus)),
        routine,
        ball,
        is_mirrored,
        entries,
        positions,
        parts,
        cycles_at_ball,
        cycles_to_kick,
        cycles_since_kick: 0,
    })
}

/// For each player by uniform number, the number under which a routine lists its part.
fn find_routine_entries(
    context: &BehaviorContext,
    is_mirrored: bool,
) -> [UniformNumber; TEAM_SIZE] {
    let positions = context.tactics.attack.get_home_positions(Vector::ZERO);
    std::array::from_fn(|index| {
        let index =
            get_formation_index(UniformNumber::from_index(index), context.world.our_team.goalie);
        UniformNumber::from_index(if is_mirrored {
            find_counterpart(&positions, index)
        } else {
            index
        })
    })
}

/// The player whose position mirrors that of `index`; the player itself unless the two agree.
fn find_counterpart(positions: &HomePositions, index: usize) -> usize {
    let find_nearest = |index: usize| {
        let image = Vector::new(positions[index].x, -positions[index].y);
        let get_distance = |other: &usize| positions[*other].distance_squared(image);
        let nearest =
            (0..TEAM_SIZE).min_by(|left, right| get_distance(left).total_cmp(&get_distance(right)));
        nearest.unwrap_or(index)
    };
    Some(find_nearest(index)).filter(|&other| find_nearest(other) == index).unwrap_or(index)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tactics::Tactics;

    #[test]
    fn counterparts_of_the_built_in_formation_are_its_mirror() {
        let positions = Tactics::default().attack.get_home_positions(Vector::ZERO);
        let numbers: Vec<_> =
            (0..TEAM_SIZE).map(|index| find_counterpart(&positions, index) + 1).collect();
        assert_eq!(numbers, [1, 3, 2, 5, 4, 6, 8, 7, 10, 9, 11]);
    }
}
