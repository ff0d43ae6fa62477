//! "Did you mean": the known name that a mistyped one is closest to.

/// The candidate that `name` is most likely a slip for, the first on a tie. About one slip in three
/// characters is allowed; a swap of two neighbours is one slip, and letter case is none. Two names
/// with one stem, such as `no_dose` and `no_dosing`, may differ by a whole ending.
pub(crate) fn nearest<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let name = name.to_lowercase();
    let length = name.chars().count();
    let most = (length / 3).clamp(1, MOST_SLIPS).min(length.saturating_sub(1));
    candidates
        .into_iter()
        .filter(|candidate| candidate.chars().count().abs_diff(length) <= most.max(LONGEST_ENDING))
        .filter_map(|candidate| {
            let known = candidate.to_lowercase();
            let stem = super::common_start(&name, &known);
            let most = if stem >= SHORTEST_STEM { most.max(LONGEST_ENDING) } else { most };
            Some((slips(&name, &known).filter(|slips| *slips <= most)?, candidate))
        })
        .min_by_key(|(slips, _)| *slips)
        .map(|(_, candidate)| candidate)
}

const MOST_SLIPS: usize = 5;
const SHORTEST_STEM: usize = 5;
const LONGEST_ENDING: usize = 3;

/// Edit distance is quadratic, and nobody types a name longer than this.
const LONGEST_NAME: usize = 256;

fn slips(typed: &str, known: &str) -> Option<usize> {
    (typed.len() <= LONGEST_NAME).then(|| strsim::osa_distance(typed, known))
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn finds_the_closest_name() {
        let names = ["hedges", "hedge_commitments", "edges", "urls"];
        assert_eq!(nearest("hegdes", names), Some("hedges"));
        assert_eq!(nearest("no_dose", ["no_dosing"]), Some("no_dosing"));
        assert_eq!(nearest("URLS", names), Some("urls"));
        assert_eq!(nearest("hedge_comitments", names), Some("hedge_commitments"));
    }

    #[test]
    fn offers_nothing_for_an_unrelated_name() {
        assert_eq!(nearest("doses", ["hedges", "urls"]), None);
        assert_eq!(nearest("x", ["y"]), None);
        assert_eq!(nearest(&"a".repeat(100_000), [&*"a".repeat(100_001)]), None);
    }
}
