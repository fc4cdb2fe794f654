//! What the benchmarks do with their samples.

/// The sample that `rank` percent of them do not exceed.
pub fn percentile<T: Copy + PartialOrd>(samples: &mut [T], rank: usize) -> T {
    samples.sort_by(|a, b| a.partial_cmp(b).unwrap());
    samples[(samples.len() * rank).div_ceil(100).max(1) - 1]
}
