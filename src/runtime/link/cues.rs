//! Finds the words without which an `extract` cannot hold, so that most turns are never cut into
//! sentences for it.

use foldhash::HashMap;

use super::expressions::Linker;
use crate::pack::{Input, Search};
use crate::runtime::linked::{LinkedExtract, Node, NodeId, Trial};
use crate::text::LexiconId;
use crate::vocabulary::Speaker;

/// More would take as long to rule out as to try.
const MOST_CUES: usize = 32;

/// Lexicons of which a sentence must have one, or `None` if any sentence may do.
type Cues = Option<Vec<LexiconId>>;

impl Linker<'_> {
    /// The extracts that can hold of this speaker's sentences, in order.
    pub(super) fn trials(&self, extracts: &[LinkedExtract], speaker: Speaker) -> Vec<Trial> {
        let mut known = HashMap::default();
        let possible = extracts.iter().enumerate().filter(|it| self.can_hold(it.1.when, speaker));
        possible
            .map(|(extract, it)| Trial { extract, cues: self.cues(it.when, speaker, &mut known) })
            .collect()
    }

    fn cues(&self, node: NodeId, speaker: Speaker, known: &mut HashMap<u32, Cues>) -> Cues {
        if let Some(cues) = known.get(&node.0) {
            return cues.clone();
        }
        let cues = match self.node(node) {
            _ if !self.can_hold(node, speaker) => Some(Vec::new()),
            Node::Search(Search::Has | Search::StartsWith | Search::EndsWith, of, lexicon) => {
                matches!(self.node(*of), Node::Input(Input::Sentence)).then(|| vec![*lexicon])
            }
            Node::Cached { of, .. } => self.cues(*of, speaker, known),
            Node::And(parts) => parts.iter().find_map(|part| self.cues(*part, speaker, known)),
            Node::Or(parts) => parts
                .iter()
                .map(|part| self.cues(*part, speaker, known))
                .collect::<Option<Vec<_>>>()
                .map(|each| each.concat())
                .filter(|all| all.len() <= MOST_CUES),
            _ => None,
        };
        known.insert(node.0, cues.clone());
        cues
    }
}
