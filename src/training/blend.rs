//! Weight interpolation between a network and one trained from it, which retains what the later one forgot.

use super::Error;
use crate::eval::nnue::{Architecture, Header, Network, Tensor};

/// Related networks have a cosine similarity near 1, and independently initialised ones near 0.
const MIN_COSINE_SIMILARITY: f64 = 0.5;

/// The cosine similarity of the output weights, which shows whether the hidden units correspond.
fn compute_cosine_similarity(networks: [&Network; 2]) -> f64 {
    let [old, new] = networks.map(|network| network.get_tensor_values(Tensor::Output));
    let dot = |left: &[i32], right: &[i32]| -> f64 {
        let products = left.iter().zip(right).map(|(&a, &b)| f64::from(a * b));
        products.sum()
    };
    dot(&old, &new) / (dot(&old, &old) * dot(&new, &new)).sqrt().max(1.0)
}

fn ensure_compatible_networks(networks: [&Network; 2]) -> Result<(), Error> {
    let [one, other] =
        networks.map(|network| (network.header.variant, network.header.architecture));
    if one != other {
        return Err(Error::Invalid({
            let [one, other] = [one, other].map(|(variant, Architecture { layout, width })| {
                format!("{variant}, layout {}, width {width}", layout as u32)
            });
            format!(
                "cannot interpolate networks that differ in variant, layout or width: {one}, against {other}"
            )
        }));
    }
    let similarity = compute_cosine_similarity(networks);
    if similarity < MIN_COSINE_SIMILARITY {
        return Err(Error::Invalid(format!(
            "cannot interpolate the networks: cosine similarity {similarity:.2} is below the minimum \
         {MIN_COSINE_SIMILARITY}; one must be trained from the other, or both from a third"
        )));
    }
    Ok(())
}

/// Computes `old + fraction * (new - since)`. With `since` equal to `old`, this interpolates. The WDL parameters are
/// those of `new`.
pub fn blend_networks(
    old: &Network,
    since: &Network,
    new: &Network,
    fraction: f32,
) -> Result<Network, Error> {
    ensure_compatible_networks([old, new])?;
    ensure_compatible_networks([since, new])?;
    let mut blended = Network::empty(Header {
        position_count: old.header.position_count.max(new.header.position_count),
        ..new.header
    });
    for &tensor in new.header.architecture.layout.tensors() {
        let [old, since, new] = [old, since, new].map(|network| network.get_tensor_values(tensor));
        // Clamp to the largest trained weight, because a larger one could overflow during inference.
        let magnitudes = old
            .iter()
            .chain(&new)
            .map(|&weight| f64::from(weight).abs());
        let limit = magnitudes.fold(0.0, f64::max);
        let interpolate = |index: usize| {
            let [old, since, new] = [old[index], since[index], new[index]].map(f64::from);
            let weight = (old + f64::from(fraction) * (new - since)).clamp(-limit, limit);
            // Round ties to even: at a fraction of 0.5 half of the weights are ties, and rounding away from zero would
            // bias them.
            weight.round_ties_even() as i32
        };
        blended.set_tensor(tensor, &(0..old.len()).map(interpolate).collect::<Vec<_>>());
    }
    Ok(blended)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::Variant;

    fn map_built_in_tensor(tensor: Tensor, change: fn(i32) -> i32) -> Network {
        let mut network = Network::built_in(Variant::Chess).unwrap().as_ref().clone();
        let numbers: Vec<_> = network
            .get_tensor_values(tensor)
            .into_iter()
            .map(change)
            .collect();
        network.set_tensor(tensor, &numbers);
        network
    }

    #[test]
    fn blend_moves_each_weight_by_the_fraction() {
        let old = Network::built_in(Variant::Chess).unwrap();
        for tensor in [Tensor::Pieces, Tensor::Handcrafted, Tensor::OutputBiases] {
            let mean = blend_networks(
                &old,
                &old,
                &map_built_in_tensor(tensor, |weight| weight + 8),
                0.25,
            )
            .unwrap();
            assert!(
                mean == map_built_in_tensor(tensor, |weight| weight + 2),
                "{tensor:?}"
            );
        }
    }

    #[test]
    fn blend_adds_the_difference_to_a_third_network() {
        let since = Network::built_in(Variant::Chess).unwrap();
        let old = map_built_in_tensor(Tensor::Pieces, |weight| weight / 2);
        let new = map_built_in_tensor(Tensor::Pieces, |weight| weight + 8);
        let blended = blend_networks(&old, &since, &new, 0.5).unwrap();
        assert!(blended == map_built_in_tensor(Tensor::Pieces, |weight| weight / 2 + 4));
    }

    #[test]
    fn blend_clamps_to_the_largest_trained_weight() {
        let since = map_built_in_tensor(Tensor::Output, |weight| weight / 2);
        let new = Network::built_in(Variant::Chess).unwrap();
        let largest = |network: &Network| {
            let weights = network.get_tensor_values(Tensor::Output);
            weights.into_iter().map(i32::abs).max()
        };
        let blended = blend_networks(&new, &since, &new, 1.0).unwrap();
        assert!(blended != *new);
        assert_eq!(largest(&blended), largest(&new));
    }

    #[test]
    fn blend_rejects_incompatible_networks() {
        let network = Network::built_in(Variant::Chess).unwrap();
        for unrelated in [
            &map_built_in_tensor(Tensor::Output, |weight| -weight),
            &map_built_in_tensor(Tensor::Output, |_| 0),
            &Network::built_in(Variant::ThreeCheck).unwrap(),
        ] {
            assert!(blend_networks(&network, &network, unrelated, 0.5).is_err());
            assert!(blend_networks(&network, unrelated, &network, 0.5).is_err());
        }
    }
}
