//! `kickchain eval`: ranking metrics of a model on labelled data.

use super::output::print_result;
use crate::rank::{Gain, Metrics, Purpose, Scoring};
use crate::team::Extensions;

#[derive(Clone, Copy, clap::ValueEnum)]
enum GainArgument {
    /// The label itself, as in scikit-learn
    Linear,
    /// Two to the power of the label, minus one, as in LETOR and LightGBM
    Exponential,
}

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    inputs: super::predict::Options,
    /// The rank cutoff of NDCG
    #[arg(short, long, default_value_t = Scoring::default().k)]
    k: usize,
    /// The gain function of NDCG
    #[arg(long, value_enum, default_value = "linear")]
    gain: GainArgument,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(options: Options, extensions: &Extensions) -> anyhow::Result<()> {
    let (data, scores) = options.inputs.score_data(Purpose::Rank, extensions)?;
    let gain = match options.gain {
        GainArgument::Linear => Gain::Linear,
        GainArgument::Exponential => Gain::Exponential,
    };
    let metrics = Metrics::new(&data.targets, &scores, Scoring { k: options.k, gain })?;
    print_result(|out| {
        if options.json {
            return writeln!(out, "{}", serde_json::to_string(&metrics)?);
        }
        writeln!(
            out,
            "pair accuracy    {:.4} over {} pairs",
            metrics.pair_accuracy, metrics.pairs
        )?;
        writeln!(out, "NDCG@{:<11} {:.4}", options.k, metrics.ndcg)?;
        writeln!(out, "top-1 agreement  {:.4}", metrics.top1_agreement)?;
        let (queries, skipped) = (metrics.queries, metrics.skipped_queries);
        writeln!(out, "queries          {queries}, and {skipped} skipped for having one label")
    })
}
