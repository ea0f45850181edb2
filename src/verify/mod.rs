//! Checks the simulator against a server's logs.
//!
//! Each logged cycle is simulated from its logged state with its logged commands. The step agrees
//! if some noise within the server's bounds gives the next logged state and the same calls. The
//! stadium is then reset to that state, so that errors do not accumulate.

mod differences;
mod fit;
mod noise;
mod report;
mod rounding;
mod script;
mod statistics;
mod step_input;
mod transcript;

use std::sync::Arc;

pub use report::{AgreementCount, Disagreement, Report};
pub use statistics::{DistributionTest, FrequencyTest};

use crate::protocol::log::{LogError, RcgReader, RclReader};
use crate::protocol::{Frame, Wire};
use crate::rules::Side;
use crate::sim::Stadium;
use fit::Fit;
use step_input::StepInput;

/// Adds one match to `report`. `transcript` has the layout of an rcl, but contains messages that
/// the clients received; they are compared with the simulator's.
pub fn replay_match(
    frames: RcgReader,
    commands: RclReader,
    transcript: Option<RclReader>,
    report: &mut Report,
) -> Result<(), LogError> {
    let [left, right] = frames.get_team_names();
    let wires = [Wire::new(Side::Left, left, right), Wire::new(Side::Right, right, left)];
    report.matches += 1;
    // A seed for each match keeps the pooled samples of our noise independent.
    let mut stadium = Stadium::new(Arc::new(frames.get_rules().clone()), report.matches);
    let mut checker =
        transcript.map(|entries| transcript::TranscriptChecker::new(entries, frames.get_rules()));
    let mut commands = commands.peekable();
    let (mut clock, mut alternatives) = (None, Vec::new());
    for frame in frames {
        let frame = frame?;
        if commands.peek().is_none() {
            break;
        }
        let input = StepInput::read_until_frame(&mut commands, &wires, clock, &frame)?;
        (stadium, alternatives) = check_step(stadium, alternatives, &input, &frame, report);
        stadium.restore_frame(&frame);
        stadium.restore_poses(&rounding::refine_precision(&frame, &stadium.frame()));
        if let Some(checker) = &mut checker {
            checker.check_cycle(&mut stadium, &wires, report)?;
        }
        clock = Some((frame.time, frame.stoppage));
    }
    Ok(())
}

/// Returns the stadium after the step that best explains `logged`, and its alternatives.
///
/// Of two kicks in one cycle the stronger is the last touch, and a log shows only their sum. An
/// alternative is a state with another last touch. It is kept while its calls equal the log's.
fn check_step(
    stadium: Stadium,
    alternatives: Vec<Stadium>,
    input: &StepInput,
    logged: &Frame,
    report: &mut Report,
) -> (Stadium, Vec<Stadium>) {
    let mut starts: Vec<_> =
        alternatives.iter().map(|other| stadium.clone_with_referee_of(other)).collect();
    starts.insert(0, stadium);
    let is_exhaustive = !report.has_diverged();
    let mut fits: Vec<_> = starts
        .iter()
        .map(|start| (start, Fit::search_noise(start, input, logged, is_exhaustive)))
        .collect();
    let right = fits.iter().position(|(_, fit)| fit.best.calls == input.calls);
    let (start, fit) = fits.remove(right.unwrap_or(0));
    if !input.has_trainer_change {
        report.add_calls(logged, &input.calls, &fit.best.calls);
    }
    if input.is_single_step() {
        report.add_step(logged, &fit);
        noise::sample_step_noise(start, input, logged, report);
    } else {
        report.unchecked_steps += 1;
    }
    let mut alternatives: Vec<Stadium> = Vec::new();
    for trial in
        fits.into_iter().map(|(_, fit)| fit.best).chain(fit.resample_simultaneous_kicks(start))
    {
        let differs = |kept: &Stadium| kept.get_last_toucher() != trial.stadium.get_last_toucher();
        let is_new = differs(&fit.best.stadium) && alternatives.iter().all(differs);
        if is_new && trial.calls == input.calls {
            alternatives.push(trial.stadium);
        }
    }
    (fit.best.stadium, alternatives)
}
