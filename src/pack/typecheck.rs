//! Checks a program's expressions and lexicons: names, types, scopes, cycles and nesting.

use std::collections::HashMap;

use super::expr::{Comparison, Expr, Input, MAX_NESTING, Scalar};
use super::fault::{BAD_PACK, Fault, Path};
use super::program::{Entry, Program, Step};
use super::types::{Scope, Type};
use super::validate::unique;

/// The most words that a step of a sequence may skip.
const MAX_GAP: u8 = 50;

pub(super) struct Checker<'a> {
    program: &'a Program,
    signals: HashMap<&'a str, usize>,
    lets: HashMap<&'a str, usize>,
    lexicons: HashMap<&'a str, usize>,
    concepts: HashMap<&'a str, usize>,
    let_states: Vec<State<Checked>>,
    /// The height of each lexicon.
    lexicon_states: Vec<State<usize>>,
}

#[derive(Clone, Copy)]
enum State<T> {
    Unseen,
    Open,
    Done(T),
}

#[derive(Clone, Copy)]
struct Checked {
    value_type: Type,
    /// How many levels are below the expression, through names too.
    height: usize,
    /// A bit for each [`Input`] that it reads.
    inputs: u32,
    reads_signal: bool,
}

/// The quantifiers' variables in scope, innermost last.
type Variables<'e> = Vec<(&'e str, Type)>;

impl<'a> Checker<'a> {
    pub(super) fn new(program: &'a Program) -> Result<Checker<'a>, Fault> {
        let Program { signals, lets, lexicons, .. } = program;
        Ok(Checker {
            program,
            signals: unique("signal", Path::program("signals"), signals.iter().map(|it| &it.name))?,
            lets: unique("`let`", Path::program("lets"), lets.iter().map(|it| &it.name))?,
            lexicons: unique(
                "lexicon",
                Path::program("lexicons"),
                lexicons.iter().map(|it| &it.name),
            )?,
            concepts: unique(
                "concept",
                Path::program("concepts"),
                program.concepts.iter().map(|it| &it.name),
            )?,
            let_states: vec![State::Unseen; lets.len()],
            lexicon_states: vec![State::Unseen; lexicons.len()],
        })
    }

    /// Checks every lexicon and `let`, used or not.
    pub(super) fn declarations(&mut self) -> Result<(), Fault> {
        (0..self.lexicons.len()).try_for_each(|index| self.lexicon(index, 0).map(drop))?;
        (0..self.lets.len()).try_for_each(|index| self.named(index, 0).map(drop))
    }

    pub(super) fn clause(
        &mut self,
        expr: &Expr,
        wanted: Type,
        scope: Scope,
        path: &Path,
    ) -> Result<(), Fault> {
        let checked = self.expr(expr, &mut Vec::new(), 0, path)?;
        if checked.value_type != wanted {
            let (wanted, found) = (wanted.name(), checked.value_type.name());
            return Err(mismatch(path, format!("expected {wanted}, found {found}")));
        }
        let mut read = Input::ALL.iter().filter(|input| checked.inputs & 1 << **input as u32 != 0);
        if let Some(input) = read.find(|input| !input.scopes().contains(&scope)) {
            return Err(mismatch(path, format!("`{input}` can't be read in this kind of rule")));
        }
        if checked.reads_signal && scope == Scope::Promotion {
            return Err(mismatch(path, "a signal can't be read in `promote` or `withhold`"));
        }
        Ok(())
    }

    fn named(&mut self, index: usize, depth: usize) -> Result<Checked, Fault> {
        let declaration = &self.program.lets[index];
        let path = || Path::program("lets").index(index);
        match self.let_states[index] {
            State::Done(checked) => return Ok(checked),
            State::Open => return Err(cycle(path(), &declaration.name)),
            State::Unseen => self.let_states[index] = State::Open,
        }
        let checked =
            self.expr(&declaration.value, &mut Vec::new(), depth, &path().key("value"))?;
        self.let_states[index] = State::Done(checked);
        Ok(checked)
    }

    fn expr<'e>(
        &mut self,
        expr: &'e Expr,
        variables: &mut Variables<'e>,
        depth: usize,
        path: &Path,
    ) -> Result<Checked, Fault> {
        within_limit(depth, path)?;
        if let Expr::Let(name) = expr {
            let index = find(&self.lets, "`let`", name, path)?;
            // A name stands for its value. It is a level only as an alias, or those would be endless.
            let level = usize::from(matches!(self.program.lets[index].value, Expr::Let(_)));
            let checked = self.named(index, depth + level)?;
            within_limit(depth + checked.height + level, path)?;
            return Ok(Checked { height: checked.height + level, ..checked });
        }
        let mut inputs = if let Expr::Input(input) = expr { 1 << *input as u32 } else { 0 };
        let mut reads_signal = matches!(expr, Expr::Signal(_) | Expr::Known(_));
        let (mut height, mut types, outer) = (0, Vec::new(), variables.len());
        for operand in expr.operands() {
            if let (Expr::Quantify { variable, .. }, &[list]) = (expr, &types[..]) {
                let element = Type::element(list).ok_or_else(|| misapplied(expr, &types, path))?;
                variables.push((variable, element));
            }
            let checked = self.expr(operand, variables, depth + 1, path)?;
            height = height.max(checked.height + 1);
            inputs |= checked.inputs;
            reads_signal |= checked.reads_signal;
            types.push(checked.value_type);
        }
        variables.truncate(outer);
        let value_type = self.result(expr, &types, variables, path)?;
        Ok(Checked { value_type, height, inputs, reads_signal })
    }

    fn result(
        &mut self,
        expr: &Expr,
        operands: &[Type],
        variables: &Variables<'_>,
        path: &Path,
    ) -> Result<Type, Fault> {
        match expr {
            Expr::Signal(name) => Ok(self.program.signals
                [find(&self.signals, "signal", name, path)?]
            .value_type
            .into()),
            Expr::Known(name) => find(&self.signals, "signal", name, path).map(|_| Type::Bool),
            Expr::Constant(word) => Type::of_constant(word)
                .map(|(enumeration, _)| enumeration)
                .ok_or_else(|| Fault::unknown(path.clone(), "constant", word, [])),
            Expr::Variable(name) => variables
                .iter()
                .rfind(|(variable, _)| variable == name)
                .map(|(_, element)| *element)
                .ok_or_else(|| Fault::unknown(path.clone(), "variable", name, [])),
            _ => {
                if let Expr::Search { any_of, .. } = expr {
                    self.entries(any_of, 0, path)?;
                }
                if let Expr::Concept { name, .. } = expr {
                    find(&self.concepts, "concept", name, path)?;
                }
                apply(expr, operands).ok_or_else(|| misapplied(expr, operands, path))
            }
        }
    }

    fn lexicon(&mut self, index: usize, depth: usize) -> Result<usize, Fault> {
        let lexicon = &self.program.lexicons[index];
        let path = || Path::program("lexicons").index(index);
        match self.lexicon_states[index] {
            State::Done(height) => return Ok(height),
            State::Open => return Err(cycle(path(), &lexicon.name)),
            State::Unseen => self.lexicon_states[index] = State::Open,
        }
        let mut height = 0;
        for (key, entries) in [
            ("entries", &lexicon.entries),
            ("except", &lexicon.except),
            ("unless_after", &lexicon.unless_after),
        ] {
            height = height.max(self.entries(entries, depth, &path().key(key))?);
        }
        self.lexicon_states[index] = State::Done(height);
        Ok(height)
    }

    /// Gives how many levels of lexicons and sequences are below these entries.
    pub(super) fn entries(
        &mut self,
        entries: &[Entry],
        depth: usize,
        path: &Path,
    ) -> Result<usize, Fault> {
        // The name in an expression that leads to the first lexicon is not a level.
        within_limit(depth.saturating_sub(1), path)?;
        let mut height = 0;
        for entry in entries {
            match entry {
                Entry::Phrase(_) | Entry::Pattern(_) => {}
                Entry::Lexicon(name) => {
                    let index = find(&self.lexicons, "lexicon", name, path)?;
                    height = height.max(self.lexicon(index, depth + 1)? + 1);
                }
                Entry::Sequence(steps) => {
                    check_steps(steps)
                        .map_err(|cause| Fault::new(BAD_PACK, path.clone(), cause))?;
                    for step in steps {
                        height = height.max(self.entries(&step.any_of, depth + 1, path)? + 1);
                    }
                }
            }
        }
        within_limit((depth + height).saturating_sub(1), path)?;
        Ok(height)
    }
}

/// The type of an expression that names nothing, if its operands fit it.
fn apply(expr: &Expr, operands: &[Type]) -> Option<Type> {
    use Type::{Bool, Call, Calls, Json, List, Number, Text};
    match (expr, operands) {
        (Expr::Bool(_), _) | (Expr::Not(_), [Bool]) => Some(Bool),
        (Expr::Number(_), _) | (Expr::Negate(_), [Number]) => Some(Number),
        (Expr::String(_), _) => Some(Text),
        (Expr::List(_), _) => Some(List),
        (Expr::Input(input), _) => Some(input.value_type()),
        (Expr::And(_) | Expr::Or(_), [_, ..]) => {
            operands.iter().all(|it| *it == Bool).then_some(Bool)
        }
        (Expr::Length(_), [List | Calls | Json]) | (Expr::Arithmetic { .. }, [Number, Number]) => {
            Some(Number)
        }
        (Expr::Compare { op, .. }, [left, right]) if left == right => match op {
            Comparison::Equal | Comparison::NotEqual => left.has_equality().then_some(Bool),
            _ => left.is_ordered().then_some(Bool),
        },
        (Expr::In { .. }, [Text, List]) | (Expr::Contains { .. }, [Text, Text]) => Some(Bool),
        (Expr::Search { op, .. }, [subject]) => op.accepts(*subject).then(|| op.result()),
        (Expr::Concept { op, .. }, [Text]) => Some(op.result()),
        (Expr::Member { name, .. }, [of]) => {
            (name.signature().0 == *of).then(|| name.signature().1)
        }
        (Expr::Quantify { op, .. }, [list, body]) => {
            let (wanted, result) = op.signature(list.element()?);
            (*body == wanted).then_some(result)
        }
        (Expr::Get { .. }, [Json, Text | Number | Json]) => Some(Json),
        (Expr::As { to, .. }, [Json]) => Some(to.value_type()),
        (Expr::Relate { .. }, [other, Json] | [Json, other]) | (Expr::In { .. }, [other, Json]) => {
            (*other == Json || Scalar::of(*other).is_some()).then_some(Bool)
        }
        (Expr::IsKnown(_), [Json | Call | Text]) => Some(Bool),
        (Expr::Position(_), [Json]) | (Expr::Only { .. }, [Bool, Number]) => Some(Number),
        _ => None,
    }
}

fn misapplied(expr: &Expr, operands: &[Type], path: &Path) -> Fault {
    let operator = match expr {
        Expr::Not(_) => "not",
        Expr::And(_) => "and",
        Expr::Or(_) => "or",
        Expr::Negate(_) => "negate",
        Expr::Length(_) => "length",
        Expr::In { .. } => "in",
        Expr::Get { .. } => "get",
        Expr::As { .. } => "as",
        Expr::Relate { op, .. } => op.as_str(),
        Expr::Contains { .. } => "contains",
        Expr::Concept { op, .. } => op.as_str(),
        Expr::Compare { op, .. } => op.as_str(),
        Expr::Arithmetic { op, .. } => op.as_str(),
        Expr::Search { op, .. } => op.as_str(),
        Expr::Member { name, .. } => name.as_str(),
        Expr::Quantify { op, .. } => op.as_str(),
        _ => "this",
    };
    let types: Vec<&str> = operands.iter().map(|operand| operand.name()).collect();
    let types = if types.is_empty() { "nothing".to_owned() } else { types.join(" and ") };
    mismatch(path, format!("`{operator}` does not apply to the types it is given: {types}"))
}

fn check_steps(steps: &[Step]) -> Result<(), String> {
    match steps {
        [] | [_] => Err("a sequence has at least two steps".to_owned()),
        [first, ..] if first.optional || first.gap > 0 => {
            Err("the first step of a sequence is neither optional nor after a gap".to_owned())
        }
        _ if steps.iter().any(|step| step.gap > MAX_GAP) => {
            Err(format!("a gap in a sequence is at most {MAX_GAP} words"))
        }
        _ => Ok(()),
    }
}

fn find(names: &HashMap<&str, usize>, what: &str, name: &str, path: &Path) -> Result<usize, Fault> {
    names.get(name).copied().ok_or_else(|| {
        let mut known: Vec<&str> = names.keys().copied().collect();
        known.sort_unstable();
        Fault::unknown(path.clone(), what, name, known)
    })
}

fn within_limit(depth: usize, path: &Path) -> Result<(), Fault> {
    if depth <= MAX_NESTING {
        return Ok(());
    }
    let message = format!("nesting, also through names, is deeper than the limit of {MAX_NESTING}");
    Err(Fault::new(BAD_PACK, path.clone(), message))
}

fn mismatch(path: &Path, message: impl AsRef<str>) -> Fault {
    Fault::new("type-mismatch", path.clone(), message)
}

fn cycle(path: Path, name: &str) -> Fault {
    Fault::new("cycle", path, format!("`{name}` is defined in terms of itself, in a cycle"))
}
