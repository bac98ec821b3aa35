//! The search parameters that SPSA can tune. Small depth thresholds and the stability factors are defined next to their
//! rules. Margins are scores, SEE thresholds count a pawn as 100, and reductions are in 1024ths of a ply. Policy gaps
//! (`lag`) and ordering weights are in the policy's logit units.

/// Defines a getter for each parameter: a constant, or with the `tune` feature an atomic that an option sets.
macro_rules! parameters {
    ($($name:ident = $value:literal in $min:literal..=$max:literal;)*) => {
        $(
            #[inline(always)]
            pub fn $name() -> i32 {
                #[cfg(feature = "tune")]
                return tunable::$name.get();
                #[cfg(not(feature = "tune"))]
                return $value;
            }
        )*

        #[cfg(feature = "tune")]
        #[allow(non_upper_case_globals)]
        pub mod tunable {
            use std::{
                ops::RangeInclusive,
                sync::atomic::{AtomicI32, Ordering::Relaxed},
            };

            pub struct Parameter {
                pub name: &'static str,
                pub range: RangeInclusive<i64>,
                value: AtomicI32,
            }

            impl Parameter {
                #[inline(always)]
                pub fn get(&self) -> i32 {
                    self.value.load(Relaxed)
                }

                pub fn set(&self, value: i32) {
                    self.value.store(value, Relaxed);
                }
            }

            $(pub(super) static $name: Parameter = Parameter {
                name: stringify!($name), range: $min..=$max, value: AtomicI32::new($value),
            };)*

            pub static ALL: &[&Parameter] = &[$(&$name),*];
        }
    };
}

parameters! {
    aspiration_window = 19 in 5..=80;

    reverse_futility_depth = 9 in 0..=16;
    reverse_futility_base = 0 in 0..=100;
    reverse_futility_margin = 87 in 20..=250;
    reverse_futility_correction = 81 in 0..=256;
    reverse_futility_all_node = 18 in 0..=200;
    reverse_futility_improving = 84 in 0..=200;
    clear_futility_margin = 40 in 0..=5000;
    razoring_base = 248 in 100..=5000;
    razoring_margin = 247 in 50..=600;
    razoring_ceiling = 2000 in 500..=5000;
    null_move_lead = 92 in 0..=400;
    null_move_lead_per_ply = 20 in 0..=60;
    null_move_base = 4 in 2..=6;
    null_move_margin = 194 in 80..=600;
    probcut_margin = 214 in 80..=5000;
    table_probcut_margin = 450 in 150..=2000;
    probcut_improving = 60 in 0..=150;
    hindsight_margin = 151 in 30..=400;
    iir_depth = 4 in 2..=10;
    iid_depth = 10 in 5..=30;

    late_move_base = 5 in 1..=20;
    lag_base = 5878 in 1000..=20000;
    lag_margin = 1030 in 0..=3000;
    late_move_scale = 14 in 4..=32;
    futility_depth = 8 in 0..=14;
    futility_base = 87 in 30..=500;
    futility_margin = 83 in 30..=400;
    capture_futility_depth = 6 in 0..=12;
    capture_futility_base = 298 in 50..=800;
    capture_futility_margin = 360 in 50..=600;
    history_pruning_depth = 5 in 0..=10;
    history_pruning_margin = 1609 in 500..=8000;
    quiet_see_margin = 31 in 5..=100;
    noisy_see_margin = 109 in 30..=250;
    clear_stand_margin = 0 in 0..=5000;
    delta_margin = 274 in 50..=900;
    quiescence_see = 42 in 0..=150;
    quiescence_captures = 2 in 1..=8;
    quiet_check_plies = 3 in 0..=8;

    singular_depth = 6 in 4..=12;
    singular_margin = 20 in 6..=64;
    double_extension_margin = 18 in 0..=120;
    triple_extension_margin = 110 in 30..=400;

    reduction_base = 1149 in 0..=2000;
    reduction_scale = 472 in 200..=800;
    reduction_noisy = 644 in 0..=2500;
    reduction_cut_node = 1811 in 0..=3000;
    reduction_was_pv = 1000 in 0..=2500;
    reduction_deep_pv = 700 in 0..=2000;
    reduction_failed_pv = 600 in 0..=2000;
    reduction_not_improving = 734 in 0..=2000;
    reduction_noisy_table_move = 74 in 0..=2000;
    reduction_many_cutoffs = 814 in 0..=2000;
    reduction_check = 1267 in 0..=2500;
    reduction_correction = 11 in 0..=32;
    reduction_correction_limit = 1500 in 0..=3000;
    reduction_history = 294 in 40..=600;
    reduction_lag = 223 in 0..=800;
    reduction_quiet = 436 in 0..=2000;
    reduction_shortfall = 2 in 0..=24;
    reduction_shortfall_limit = 200 in 0..=600;
    reduction_surplus_limit = 100 in 0..=600;
    reduction_noisy_shortfall = 4 in 0..=24;
    deeper_margin = 52 in 10..=200;

    history_bonus = 181 in 40..=400;
    history_penalty = 234 in 40..=400;
    history_step_limit = 1600 in 400..=3000;
    history_fail_low = 154 in 0..=400;
    history_research = 100 in 0..=400;
    history_tempo = 40 in 0..=120;
    history_evaluation_limit = 134 in 0..=500;
    good_capture_loss = 22 in -100..=200;
    good_capture_history = 16 in 0..=64;
    ordering_capture_history = 514 in 0..=2000;
    ordering_history = 216 in 0..=500;
    ordering_first_killer = 1423 in 0..=4000;
    ordering_second_killer = 900 in 0..=4000;
    correction_weight = 65 in 0..=128;

    opening_time_permille = 34 in 10..=100;
    late_time_permille = 58 in 15..=100;
    soft_increment_percent = 70 in 30..=100;
    hard_time_factor = 9 in 2..=16;

    tactical_reverse_futility_depth = 3 in 0..=16;
    tactical_futility_depth = 2 in 0..=14;
    tactical_late_move_base = 20 in 1..=40;
    tactical_reduction_scale = 200 in 100..=800;

    three_check_margin_percent = 110 in 50..=400;
    three_check_aspiration_window = 50 in 5..=120;
    three_check_reverse_futility_margin = 62 in 20..=250;
    three_check_reverse_futility_improving = 110 in 0..=200;
    three_check_noisy_see_margin = 200 in 30..=400;
    three_check_quiet_check_plies = 6 in 0..=8;
    three_check_correction_weight = 95 in 0..=160;
    three_check_first_worth = 650 in 0..=2000;
    three_check_second_worth = 1400 in 0..=2000;
    three_check_reduction = 1000 in 0..=4000;
}
