//! Resolves the names in expressions, and decides which values are worth keeping.
//!
//! A `let` is cached, and so is any operand that changes less often than what it is part of. So
//! `matches(prompt, urls)` inside a quantifier, or `previous.sentences` in an `extract`, is worked
//! out once per message.

use foldhash::HashMap;

use super::lexicons::Lexicons;
use crate::pack::types::Type;
use crate::pack::{Comparison, Expr, Input, Member, Program, Search};
use crate::runtime::linked::{Level, Node, NodeId, Plan, RunningSearch, Strings};
use crate::text::LexiconId;
use crate::vocabulary::Speaker;

pub(super) struct Linker<'a> {
    pub(super) lexicons: Lexicons<'a>,
    pub(super) nodes: Vec<Node>,
    pub(super) literals: Vec<Strings>,
    pub(super) cache_slots: usize,
    pub(super) running_searches: Vec<RunningSearch>,
    pub(super) plans: Vec<Plan>,
    /// Parallel to `nodes`.
    facts: Vec<Facts>,
    running_positions: HashMap<(LexiconId, bool), u32>,
    signals: HashMap<&'a str, u32>,
    concepts: HashMap<&'a str, u32>,
    lets: HashMap<&'a str, &'a Expr>,
    linked_lets: HashMap<&'a str, NodeId>,
    /// The variables of the enclosing quantifiers, innermost last.
    variables: Vec<&'a str>,
}

/// What is known of a node before it runs.
#[derive(Clone, Copy, Default)]
pub(super) struct Facts {
    level: Level,
    /// How many enclosing quantifiers it reaches out through for a variable.
    reach: usize,
    /// A bit for each variable that it reads, from the innermost.
    pub(super) variables: u128,
    /// Whether it reads an input or a signal.
    pub(super) reads_message: bool,
    /// Whether it reads `call.args`.
    reads_arguments: bool,
    /// Its value for each speaker, where that alone decides it.
    by_speaker: [Option<bool>; 2],
}

impl<'a> Linker<'a> {
    pub(super) fn new(program: &'a Program) -> Linker<'a> {
        Linker {
            lexicons: Lexicons::new(&program.lexicons),
            nodes: Vec::new(),
            literals: Vec::new(),
            cache_slots: 0,
            running_searches: Vec::new(),
            plans: Vec::new(),
            facts: Vec::new(),
            running_positions: HashMap::default(),
            signals: program.signals.iter().map(|signal| signal.name.as_str()).zip(0..).collect(),
            concepts: program.concepts.iter().map(|it| it.name.as_str()).zip(0..).collect(),
            lets: program.lets.iter().map(|named| (named.name.as_str(), &named.value)).collect(),
            linked_lets: HashMap::default(),
            variables: Vec::new(),
        }
    }

    /// Links a rule's clause, which is evaluated as often as `level` changes.
    pub(super) fn clause(&mut self, clause: &'a Expr, level: Level) -> NodeId {
        let node = self.link(clause);
        self.within(node, Facts { level, ..Facts::default() })
    }

    pub(super) fn can_hold(&self, node: NodeId, speaker: Speaker) -> bool {
        self.facts(node).by_speaker[speaker as usize] != Some(false)
    }

    fn link(&mut self, expr: &'a Expr) -> NodeId {
        let reads_message = matches!(expr, Expr::Input(_) | Expr::Signal(_) | Expr::Known(_));
        let mut facts = Facts { reads_message, ..Facts::default() };
        let node = match expr {
            Expr::Let(name) => return self.link_let(name),
            Expr::Bool(value) => Node::Bool(*value),
            Expr::Number(value) => Node::Number(*value),
            Expr::String(value) => Node::String(self.literal(vec![value.clone()])),
            Expr::List(values) => Node::List(self.literal(values.clone())),
            Expr::Constant(word) => {
                Node::Constant(Type::of_constant(word).expect("a checked constant").1 as u8)
            }
            Expr::Input(input) => {
                facts.level = level_of(*input);
                Node::Input(*input)
            }
            Expr::Signal(name) => Node::Signal(self.signals[name.as_str()]),
            Expr::Known(name) => Node::Known(self.signals[name.as_str()]),
            Expr::Variable(name) => {
                let out = self.variables.iter().rev().position(|bound| bound == name);
                facts.reach = out.expect("a checked variable") + 1;
                facts.variables = 1 << (facts.reach - 1);
                Node::Variable(facts.reach - 1)
            }
            Expr::Quantify { op, variable, list, body } => {
                let list = self.link(list);
                self.variables.push(variable);
                let body = self.link(body);
                self.variables.pop();
                facts.level = self.facts(list).level.max(self.facts(body).level);
                facts.reach = self.facts(list).reach.max(self.facts(body).reach.saturating_sub(1));
                facts.variables = self.facts(list).variables | self.facts(body).variables >> 1;
                facts.reads_message =
                    self.facts(list).reads_message || self.facts(body).reads_message;
                facts.reads_arguments =
                    self.facts(list).reads_arguments || self.facts(body).reads_arguments;
                let body = self.within(body, Facts { reach: 1, ..facts });
                let plan = self.plan(*op, list, body);
                Node::Quantify { op: *op, list: self.within(list, facts), body, plan }
            }
            _ => {
                let mut operands: Vec<NodeId> =
                    expr.operands().into_iter().map(|operand| self.link(operand)).collect();
                for operand in &operands {
                    facts.level = facts.level.max(self.facts(*operand).level);
                    facts.reach = facts.reach.max(self.facts(*operand).reach);
                    facts.variables |= self.facts(*operand).variables;
                    facts.reads_message |= self.facts(*operand).reads_message;
                    facts.reads_arguments |= self.facts(*operand).reads_arguments;
                }
                facts.reads_arguments |= matches!(expr, Expr::Member { name: Member::Args, .. })
                    && matches!(self.node(operands[0]), Node::Input(Input::Call));
                for operand in &mut operands {
                    *operand = self.within(*operand, facts);
                }
                self.operation(expr, operands)
            }
        };
        self.add(node, facts)
    }

    fn operation(&mut self, expr: &'a Expr, of: Vec<NodeId>) -> Node {
        match expr {
            Expr::Not(_) => Node::Not(of[0]),
            Expr::And(_) => Node::And(of.into()),
            Expr::Or(_) => Node::Or(of.into()),
            Expr::Negate(_) => Node::Negate(of[0]),
            Expr::Length(_) => Node::Length(of[0]),
            Expr::Compare { op, .. } | Expr::Relate { op, .. } => Node::Compare(*op, of[0], of[1]),
            Expr::Arithmetic { op, .. } => Node::Arithmetic(*op, of[0], of[1]),
            Expr::In { .. } => Node::In { item: of[0], list: of[1] },
            Expr::Contains { .. } => Node::Contains { text: of[0], part: of[1] },
            Expr::Concept { op, name, .. } => {
                Node::Concept(*op, of[0], self.concepts[name.as_str()])
            }
            Expr::Member {
                name: name @ (Member::Sentences | Member::Clauses | Member::Words),
                ..
            } if matches!(self.node(of[0]), Node::Input(Input::System)) => Node::OfSystem(*name),
            Expr::Member { name, .. } => Node::Member(*name, of[0]),
            Expr::Get { key, .. } => Node::Get { of: of[0], key: of[1], of_text: text_member(key) },
            Expr::As { to, .. } => Node::As(*to, of[0]),
            Expr::IsKnown(what) => {
                let is_whole = matches!(**what, Expr::Member { name: Member::Args, .. });
                let rests_on_arguments = self.facts(of[0]).reads_arguments && !is_whole;
                Node::IsKnown { of: of[0], rests_on_arguments }
            }
            Expr::Position(_) => Node::Position(of[0]),
            Expr::Only { .. } => Node::Only { when: of[0], value: of[1] },
            Expr::Search { op, any_of, .. } => {
                let lexicon = self.lexicons.any_of(any_of);
                match self.node(of[0]) {
                    Node::Input(input @ (Input::History | Input::System))
                        if op.accepts(Type::History) =>
                    {
                        self.running(*op, lexicon, *input == Input::System)
                    }
                    _ => Node::Search(*op, of[0], lexicon),
                }
            }
            _ => unreachable!("`link` handles the rest"),
        }
    }

    fn link_let(&mut self, name: &'a str) -> NodeId {
        if let Some(linked) = self.linked_lets.get(name) {
            return *linked;
        }
        let outer = std::mem::take(&mut self.variables);
        let value = self.link(self.lets[name]);
        self.variables = outer;
        let cached = self.cached(value);
        self.linked_lets.insert(name, cached);
        cached
    }

    fn running(&mut self, op: Search, lexicon: LexiconId, system_only: bool) -> Node {
        let position = *self.running_positions.entry((lexicon, system_only)).or_insert_with(|| {
            self.running_searches.push(RunningSearch {
                lexicon,
                system_only,
                lists_matches: false,
            });
            self.running_searches.len() as u32 - 1
        });
        self.running_searches[position as usize].lists_matches |= op == Search::Matches;
        Node::Running(op, position)
    }

    /// Caches an operand if the expression around it changes more often.
    fn within(&mut self, operand: NodeId, around: Facts) -> NodeId {
        let facts = self.facts(operand);
        let is_steadier = facts.reach == 0 && (around.reach > 0 || facts.level < around.level);
        if is_steadier { self.cached(operand) } else { operand }
    }

    fn cached(&mut self, of: NodeId) -> NodeId {
        let is_free = matches!(
            self.node(of),
            Node::Bool(_)
                | Node::Number(_)
                | Node::String(_)
                | Node::List(_)
                | Node::Constant(_)
                | Node::Input(_)
                | Node::OfSystem(_)
                | Node::Signal(_)
                | Node::Known(_)
                | Node::Cached { .. }
        );
        if is_free {
            return of;
        }
        let facts = self.facts(of);
        self.cache_slots += 1;
        self.add(Node::Cached { slot: self.cache_slots - 1, level: facts.level, of }, facts)
    }

    fn add(&mut self, node: Node, mut facts: Facts) -> NodeId {
        facts.by_speaker = [0, 1].map(|speaker| self.decided_by(speaker, &node));
        self.nodes.push(node);
        self.facts.push(facts);
        NodeId(self.nodes.len() as u32 - 1)
    }

    fn decided_by(&self, speaker: usize, node: &Node) -> Option<bool> {
        let value = |operand: &NodeId| self.facts(*operand).by_speaker[speaker];
        match node {
            Node::Cached { of, .. } => value(of),
            Node::Not(of) => value(of).map(|value| !value),
            Node::And(of) => of.iter().any(|of| value(of) == Some(false)).then_some(false),
            Node::Or(of) => of.iter().all(|of| value(of) == Some(false)).then_some(false),
            Node::Compare(op, left, right) => match (self.node(*left), self.node(*right)) {
                (Node::Input(Input::Speaker), Node::Constant(constant)) => {
                    Some((usize::from(*constant) == speaker) == (*op == Comparison::Equal))
                }
                _ => None,
            },
            _ => None,
        }
    }

    fn literal(&mut self, items: Vec<String>) -> u32 {
        self.literals.push(Strings::new(items));
        self.literals.len() as u32 - 1
    }

    pub(super) fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }

    pub(super) fn facts(&self, id: NodeId) -> Facts {
        self.facts[id.0 as usize]
    }
}

/// The member of a text that a key spells. Objects often have a `first` and a `last`, and a string
/// that is sent in place of one must not answer to those.
fn text_member(key: &Expr) -> Option<Member> {
    let Expr::String(word) = key else { return None };
    Member::from_word(word).filter(|member| {
        member.signature().0 == Type::Text && !matches!(member, Member::First | Member::Last)
    })
}

fn level_of(input: Input) -> Level {
    use Input::*;
    match input {
        Reply | Prompt | System | History | Calls | Turn | Previous | Speaker => Level::Message,
        Call | HistoryCalls | HistoryPrompts => Level::Message,
        Sentence | Before | After => Level::Sentence,
        CandidateSummary | CandidateConfidence | CandidateOrigin | ItemSummary | ItemConfidence
        | ItemSpeaker | ItemMentions => Level::Candidate,
    }
}
