//! Orders items by how well they match a query.

use super::StoredItem;
use crate::support::common_start;
use crate::text::{Document, fold};

/// How many letters two forms of a word start with alike, at least.
const STEM: usize = 4;

/// What another form of a word counts for, beside the word itself.
const OTHER_FORM: f64 = 0.7;

/// Best first. A word counts for more the fewer items have it, and a short item wins a tie.
pub(super) fn rank(items: Vec<StoredItem>, query: &str) -> Vec<StoredItem> {
    let mut document = Document::default();
    let summaries = Vec::from_iter(items.iter().map(|it| words(&mut document, &it.item.summary)));
    let mut asked = words(&mut document, query);
    asked.sort_unstable();
    asked.dedup();

    let mut scores = vec![0.0; items.len()];
    for word in &asked {
        let best =
            |said: &Vec<String>| said.iter().map(|it| likeness(word, it)).fold(0.0, f64::max);
        let matches = Vec::from_iter(summaries.iter().map(best));
        let having = matches.iter().filter(|likeness| **likeness > 0.0).count().max(1);
        // Among a few items every word is rare, and then the long ones say most.
        let weight = (1.0 + items.len() as f64 / having as f64).ln() * word.len().min(6) as f64;
        for ((score, likeness), said) in scores.iter_mut().zip(matches).zip(&summaries) {
            *score += likeness * weight / (1.0 + said.len() as f64 / 100.0);
        }
    }
    let mut ranked = Vec::from_iter(scores.into_iter().zip(items));
    ranked.sort_by(|(this, _), (that, _)| that.total_cmp(this));
    ranked.into_iter().map(|(_, item)| item).collect()
}

fn words(document: &mut Document, text: &str) -> Vec<String> {
    let mut words = Vec::new();
    document.set_text(text);
    document.words(document.whole(), &mut words);
    words.iter().map(|word| fold(&text[word.span.range()])).collect()
}

fn likeness(this: &str, that: &str) -> f64 {
    let common = common_start(this, that);
    let shorter = this.chars().count().min(that.chars().count());
    match this == that {
        true => 1.0,
        false if common >= STEM.max(shorter.saturating_sub(2)) => OTHER_FORM,
        false => 0.0,
    }
}
