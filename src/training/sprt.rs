//! The sequential probability ratio test (SPRT) that decides whether a new network is stronger.

/// The Elo gains of the null and the alternative hypothesis.
const ELO_HYPOTHESES: [f64; 2] = [0.0, 10.0];
/// The rate of both false positives and false negatives.
const ERROR_RATE: f64 = 0.05;

/// Whether the new network is stronger, given its losses, draws and wins. `None` if more games are needed.
pub fn decide_hypothesis(counts: [u32; 3]) -> Option<bool> {
    // Half a game of each result keeps the variance positive.
    let [losses, draws, wins] = counts.map(|count| f64::from(count) + 0.5);
    let game_count = losses + draws + wins;
    let mean = (wins + draws / 2.0) / game_count;
    let variance = (wins + draws / 4.0) / game_count - mean * mean;
    let [null, alternative] = ELO_HYPOTHESES.map(|elo| 1.0 / (1.0 + 10_f64.powf(-elo / 400.0)));
    // The normal approximation of the log-likelihood ratio.
    let ratio =
        game_count * (alternative - null) * (2.0 * mean - null - alternative) / (2.0 * variance);
    (ratio.abs() >= ((1.0 - ERROR_RATE) / ERROR_RATE).ln()).then_some(ratio > 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_networks_rarely_pass_and_stronger_ones_nearly_always() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut count_passes = |win_rate: f64| {
            let mut run_test = || {
                let mut counts = [0; 3];
                while decide_hypothesis(counts).is_none() {
                    let sample = rng.f64();
                    counts
                        [usize::from(sample < win_rate + 0.4) + usize::from(sample < win_rate)] +=
                        1;
                }
                decide_hypothesis(counts) == Some(true)
            };
            (0..200).filter(|_| run_test()).count()
        };
        assert!(count_passes(0.3) < 20 && count_passes(0.33) > 190);
        assert_eq!(decide_hypothesis([10, 20, 11]), None);
    }
}
