//! One complete run: train a policy if needed, and compare it with a reference.

use super::experiment::{EpisodeRecord, Experiment, SuccessRates};
use crate::behavior::policy::{FreeKickMethod, SetPlayPolicy};

/// The purpose of a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobKind {
    /// Trains, and compares with the policy from which training started.
    Train,
    /// Compares the given policy with the untrained one. Without a given policy, trains one first.
    Evaluate,
}

/// What `freekick train` or `freekick eval` computes.
pub struct Job {
    /// The job's purpose.
    pub kind: JobKind,
    /// The scenario, the teams and the seed.
    pub experiment: Experiment,
    /// The policy to evaluate, or to continue training. `None` starts from the untrained one.
    pub policy: Option<SetPlayPolicy>,
    /// Whether the reference is the planner alone.
    pub compares_with_planner: bool,
    /// The number of evaluation episodes for the policy, and for the reference.
    pub trial_count: u32,
}

/// The results of a job.
pub struct JobReport {
    /// The reference's rates.
    pub before: SuccessRates,
    /// The rates of `policy`.
    pub after: SuccessRates,
    /// The trained or given policy.
    pub policy: SetPlayPolicy,
    /// The training episodes, or `None` if the job did not train.
    pub records: Option<Vec<EpisodeRecord>>,
}

impl Job {
    /// Whether the job trains a policy.
    pub fn includes_training(&self) -> bool {
        self.kind == JobKind::Train || self.policy.is_none()
    }

    /// Runs the job, and calls `on_training_episode` after each training episode.
    pub fn compute_report(&self, on_training_episode: impl Fn() + Sync) -> JobReport {
        let experiment = &self.experiment;
        let mut reference = experiment.make_initial_policy();
        let mut policy = self.policy.clone().unwrap_or_else(|| reference.clone());
        let records = self.includes_training().then(|| {
            reference = policy.clone();
            let records = experiment.train_policy(&mut policy, on_training_episode);
            if policy.method == FreeKickMethod::Match {
                // Exploration is for training only: in a match the policy is greedy.
                policy.kicker.temperature = 0.0;
            }
            records
        });
        let reference = (!self.compares_with_planner).then_some(&reference);
        JobReport {
            before: experiment.evaluate_policy(reference, self.trial_count),
            after: experiment.evaluate_policy(Some(&policy), self.trial_count),
            policy,
            records,
        }
    }
}
