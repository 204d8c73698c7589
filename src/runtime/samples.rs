//! Decodes the rows that the metrics' kernels fill.

use super::counts::PopulationCounts;
use super::history::Sample;
use super::limbs::{decode_deviation, decode_key, decode_sum};
use crate::compiler::stages::distribution::DistributionLayout;
use crate::compiler::stages::metrics::{MetricLayout, TotalLayout};
use crate::compiler::target::{LANE_WORDS, METRIC_HEADER_WORDS, SUM_WORDS};
use crate::compiler::{Program, Scalar};
use crate::model::QUANTILE_DENOMINATOR;
use crate::model::manifest::{Domain, Statistic};

/// `final_counts` are those at the end of the batch, which hold throughout for a population that is not dynamic.
pub(super) fn decode_sample(program: &Program, step: u64, row: &[u32], final_counts: &[PopulationCounts]) -> Sample {
    let mut values = Vec::new();
    for (index, population) in program.storage.populations.iter().enumerate() {
        let sampled_count = row[program.samples.lane_words + index].into();
        values.push(if population.is_dynamic { sampled_count } else { final_counts[index].alive as f64 });
    }
    for metric in &program.samples.metrics {
        match metric {
            MetricLayout::Total(total) => values.push(decode_total(program, total, row, &values)),
            MetricLayout::Distribution(distribution) => {
                let record = distribution.record;
                let records = row[record.first_word..][..record.word_count].chunks(record.record_words);
                records.for_each(|record| decode_record(distribution, record, &mut values));
            }
        }
    }
    Sample { step, values }
}

/// `counts` are those of the populations.
fn decode_total(program: &Program, total: &TotalLayout, row: &[u32], counts: &[f64]) -> f64 {
    let item_count = match total.domain {
        Domain::Population(index) => counts[index],
        Domain::Field(index) => program.storage.fields[index].count_cells().into(),
        Domain::World => 1.0,
    };
    let lanes = &row[total.words.clone()];
    let (excluded_count, key) = (lanes[0], lanes[1]);
    let sums = lanes.chunks(LANE_WORDS).map(|lane| &lane[METRIC_HEADER_WORDS..]);
    decode_reduction(total.statistic, item_count - f64::from(excluded_count), key, total.scalar, sums)
}

/// A sum, mean or extreme of `count` values. `sums` has the limbs of each component, whose length is taken.
fn decode_reduction<'a>(
    statistic: Statistic,
    count: f64,
    key: u32,
    scalar: Scalar,
    sums: impl Iterator<Item = &'a [u32]>,
) -> f64 {
    let sum = sums.map(decode_sum).reduce(f64::hypot).unwrap_or(0.0);
    match statistic {
        Statistic::Sum => sum,
        _ if count == 0.0 => f64::NAN,
        Statistic::Max => decode_key(key, scalar),
        Statistic::Min => decode_key(!key, scalar),
        _ => sum / count,
    }
}

/// Appends the columns of one group.
fn decode_record(layout: &DistributionLayout, record: &[u32], values: &mut Vec<f64>) {
    let (count, key, words) = (record[0], record[1], &record[METRIC_HEADER_WORDS..]);
    match layout.statistic {
        Statistic::Count => values.push(count.into()),
        Statistic::Sum | Statistic::Mean | Statistic::Min | Statistic::Max => {
            values.push(decode_reduction(layout.statistic, count.into(), key, layout.scalar, words.chunks(SUM_WORDS)));
        }
        Statistic::Deviation => values.push(decode_deviation(count, &words[..SUM_WORDS], &words[SUM_WORDS..])),
        Statistic::Gini => {
            let (sum, weighted_sum) = (decode_sum(&words[..SUM_WORDS]), decode_sum(&words[SUM_WORDS..]));
            values.push(if sum > 0.0 { weighted_sum.max(0.0) / sum } else { f64::NAN });
        }
        Statistic::Median | Statistic::Quantiles => {
            for (numerator, keys) in layout.numerators.iter().zip(words.as_chunks().0) {
                values.push(interpolate_quantile(count, *numerator, keys.map(|key| decode_key(key, layout.scalar))));
            }
        }
        Statistic::Histogram => values.extend(words[..layout.bin_count].iter().copied().map(f64::from)),
    }
}

/// `below` and `above` are the values at the two ranks around the quantile.
fn interpolate_quantile(count: u32, numerator: u32, [below, above]: [f64; 2]) -> f64 {
    let Some(last_rank) = count.checked_sub(1) else { return f64::NAN };
    let remainder = u64::from(last_rank) * u64::from(numerator) % u64::from(QUANTILE_DENOMINATOR);
    below + (above - below) * remainder as f64 / f64::from(QUANTILE_DENOMINATOR)
}
