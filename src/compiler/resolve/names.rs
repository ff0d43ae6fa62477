//! What each name means in each file.
//!
//! A name means an *original*: the declaration that introduced it. Overrides, and repeats of a
//! signal, share that original, and one of them is its *holder*, which goes into the pack.

use foldhash::{HashMap, HashMapExt};

use super::claims::{Claim, Clash, ClashKind, nothing_to_override, settle};
use super::declarations::{DeclId, Declaration, Space};
use super::graph::NodeSet;
use super::modules::{ModuleId, Modules};
use crate::compiler::report::diagnostic::{Code, Diagnostic, with_article};
use crate::compiler::source::db::Db;
use crate::syntax::ast::{DeclKind, Keyword, Literal};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lookup {
    Found(DeclId),
    /// Two imports have it.
    Ambiguous(DeclId, DeclId),
    Missing,
}

impl Lookup {
    pub(crate) fn found(self) -> Option<DeclId> {
        if let Lookup::Found(original) = self { Some(original) } else { None }
    }
}

/// A policy's files and declarations, with their names resolved.
pub(crate) struct Names {
    pub(crate) modules: Modules,
    pub(crate) decls: Vec<Declaration>,
    /// By space and name, its first declaration in each file, in order.
    declared: [HashMap<String, Vec<DeclId>>; 2],
    originals: Vec<DeclId>,
    holders: Vec<DeclId>,
    /// Declarations whose name is in an error, so that what they are is in doubt.
    pub(crate) disputed: NodeSet,
    /// Declarations that only an import has an original for, but whose name finds none or several.
    pub(crate) dangling: Vec<(DeclId, Lookup)>,
    /// By the original of a lexicon, every `extend` of it, in order.
    pub(crate) extensions: HashMap<DeclId, Vec<DeclId>>,
}

impl Names {
    pub(crate) fn resolve(
        db: &dyn Db,
        modules: Modules,
        decls: Vec<Declaration>,
        out: &mut Vec<Diagnostic>,
    ) -> Names {
        let mut names = Names {
            modules,
            declared: [HashMap::with_capacity(decls.len()), HashMap::with_capacity(decls.len())],
            originals: (0..decls.len()).collect(),
            holders: (0..decls.len()).collect(),
            decls,
            disputed: NodeSet::default(),
            dangling: Vec::new(),
            extensions: HashMap::new(),
        };
        names.declare(out);
        for space in [Space::Value, Space::Rule] {
            let is_contested =
                |same: &&Vec<DeclId>| same.len() > 1 || names.decls[same[0]].is_override();
            let mut contested: Vec<_> =
                names.declared[space as usize].values().filter(is_contested).cloned().collect();
            contested.sort_unstable();
            for same in contested {
                match space {
                    Space::Value => names.settle_values(db, &same, out),
                    Space::Rule => names.settle_rules(same, out),
                }
            }
        }
        names.attach_extensions(out);
        names
    }

    pub(crate) fn lookup(&self, module: ModuleId, space: Space, name: &str) -> Lookup {
        let same = self.declarations_of(space, name);
        match same.binary_search_by_key(&module, |&id| self.decls[id].module) {
            Ok(own) => Lookup::Found(self.originals[same[own]]),
            Err(_) => self.imported(module, same),
        }
    }

    fn imported(&self, module: ModuleId, same: &[DeclId]) -> Lookup {
        let is_visible = |&&id: &&DeclId| {
            !self.decls[id].is_private() && self.modules.imports(module, self.decls[id].module)
        };
        let mut originals = same.iter().filter(is_visible).map(|&id| self.originals[id]);
        let Some(first) = originals.next() else { return Lookup::Missing };
        match originals.find(|&other| other != first) {
            Some(second) => Lookup::Ambiguous(first, second),
            None => Lookup::Found(first),
        }
    }

    /// Every file's declaration of this name, visible or not.
    pub(crate) fn declarations_of(&self, space: Space, name: &str) -> &[DeclId] {
        self.declared[space as usize].get(name).map_or(&[], Vec::as_slice)
    }

    /// The declarations whose names can be used in `module`, in order. A name may come twice.
    pub(crate) fn visible(&self, module: ModuleId) -> impl Iterator<Item = (DeclId, &Declaration)> {
        self.decls.iter().enumerate().filter(move |(_, decl)| {
            decl.space().is_some()
                && (decl.module == module
                    || !decl.is_private() && self.modules.imports(module, decl.module))
        })
    }

    pub(crate) fn original(&self, id: DeclId) -> DeclId {
        self.originals[id]
    }

    /// The declaration that stands in the pack for this one, which may be itself.
    pub(crate) fn holder(&self, id: DeclId) -> DeclId {
        self.holders[self.originals[id]]
    }

    /// The `extend`s that apply to this declaration. An override replaces those that it imports.
    pub(crate) fn extensions_of(&self, id: DeclId) -> impl Iterator<Item = DeclId> {
        let decl = &self.decls[id];
        let all = self.extensions.get(&self.originals[id]).filter(|_| self.holder(id) == id);
        all.into_iter().flatten().copied().filter(move |&extension| {
            !self.modules.imports(decl.module, self.decls[extension].module)
        })
    }

    fn declare(&mut self, out: &mut Vec<Diagnostic>) {
        for (id, decl) in self.decls.iter().enumerate() {
            let Some(space) = decl.space() else { continue };
            let same = self.declared[space as usize].entry(decl.name().to_owned()).or_default();
            match same.last().filter(|&&first| self.decls[first].module == decl.module) {
                None => same.push(id),
                Some(&first) => {
                    let claims = [Claim::by(&self.decls[first]), Claim::by(decl)];
                    let clash = Clash { kind: ClashKind::SameFile, culprit: 1, other: 0 };
                    let error =
                        clash.duplicate(&self.modules, &claims, &format!("`{}`", decl.name()));
                    out.push(error.help("rename one of them, or remove it"));
                    self.disputed.insert(first);
                    self.disputed.insert(id);
                }
            }
        }
    }

    /// An ID is unique in a pack. A private memory rule's is not, since no host ever sees it.
    fn settle_rules(&mut self, mut same: Vec<DeclId>, out: &mut Vec<Diagnostic>) {
        if self.decls[same[0]].is_private() {
            let overrides = same.extract_if(.., |id| self.decls[*id].is_override());
            self.dangling.extend(overrides.map(|id| (id, Lookup::Missing)));
            same.retain(|&id| self.decls[id].has_verdicts());
        }
        match same.iter().copied().rfind(|&id| !self.decls[id].is_override()) {
            Some(original) => self.settle_overrides(original, &same, out),
            None => self.dangling.extend(same.iter().map(|&id| (id, Lookup::Missing))),
        }
    }

    fn settle_values(&mut self, db: &dyn Db, same: &[DeclId], out: &mut Vec<Diagnostic>) {
        let (signals, mut others): (Vec<DeclId>, Vec<DeclId>) =
            same.iter().partition(|&&id| self.decls[id].keyword() == Keyword::Signal);
        for &repeat in signals.iter().skip(1) {
            self.repeat_signal(signals[0], repeat, out);
        }
        // An override must know the original of each override that it imports.
        others.sort_by_key(|&id| self.modules.height(self.decls[id].module));
        let mut overrides = Vec::new();
        for id in others {
            let decl = &self.decls[id];
            match (decl.is_override(), self.imported(decl.module, same)) {
                (true, Lookup::Found(original)) => {
                    self.originals[id] = original;
                    overrides.push((original, id));
                }
                (true, lookup) => self.dangling.push((id, lookup)),
                (false, Lookup::Found(hidden) | Lookup::Ambiguous(hidden, _)) => {
                    out.extend(shadow_warning(db, decl, &self.decls[hidden]));
                }
                (false, Lookup::Missing) => {}
            }
        }
        overrides.sort_unstable();
        for group in overrides.chunk_by(|a, b| a.0 == b.0) {
            let mut rivals: Vec<DeclId> = group.iter().map(|(_, id)| *id).collect();
            rivals.insert(rivals.partition_point(|&id| id < group[0].0), group[0].0);
            self.settle_overrides(group[0].0, &rivals, out);
        }
    }

    fn repeat_signal(&mut self, first: DeclId, repeat: DeclId, out: &mut Vec<Diagnostic>) {
        self.originals[repeat] = first;
        let claims = [first, repeat].map(|id| Claim::by(&self.decls[id]));
        let [Some(one), Some(other)] = claims.map(|claim| signal_terms(claim.decl)) else { return };
        if one == other {
            return;
        }
        let message = format!("the signal `{}` is declared in two ways", claims[0].decl.name());
        for clash in settle(&self.modules, &claims).clashes {
            let labels = ("declared one way here", "and another way here");
            let mut error =
                clash.error(&self.modules, &claims, Code::DuplicateId, message.clone(), labels);
            error.fixes.clear();
            out.push(error.help("give both the same type, `from` and default, or remove one"));
        }
        self.disputed.insert(first);
    }

    fn settle_overrides(&mut self, original: DeclId, rivals: &[DeclId], out: &mut Vec<Diagnostic>) {
        let claims: Vec<Claim<'_>> = rivals.iter().map(|&id| Claim::by(&self.decls[id])).collect();
        let settled = settle(&self.modules, &claims);
        let what = format!("`{}`", self.decls[original].name());
        let reported = out.len();
        out.extend(settled.clashes.iter().map(|clash| {
            let error = clash.duplicate(&self.modules, &claims, &what);
            let is_fixed = self.decls[original].is_private()
                || claims[clash.other].decl.keyword() == Keyword::Boundary;
            if is_fixed {
                Diagnostic { fixes: Vec::new(), ..error }.help("rename one of them")
            } else {
                error
            }
        }));
        out.extend(settled.idle.iter().map(|&idle| nothing_to_override(claims[idle], &what)));
        let overrides = claims.iter().filter(|claim| claim.decl.is_override());
        out.extend(overrides.filter_map(|claim| wrong_kind(claim.decl, &self.decls[original])));
        if out.len() > reported {
            self.disputed.insert(original);
        }
        rivals.iter().for_each(|&id| self.originals[id] = original);
        self.holders[original] = rivals[settled.winner];
    }

    fn attach_extensions(&mut self, out: &mut Vec<Diagnostic>) {
        for (id, decl) in self.decls.iter().enumerate() {
            if decl.keyword() != Keyword::Extend || decl.ast().name().is_none() {
                continue;
            }
            match self.lookup(decl.module, Space::Value, decl.name()) {
                Lookup::Found(original) if self.decls[original].keyword() == Keyword::Lexicon => {
                    self.extensions.entry(original).or_default().push(id);
                }
                Lookup::Found(original) => out.extend(wrong_kind(decl, &self.decls[original])),
                lookup => self.dangling.push((id, lookup)),
            }
        }
    }
}

/// What two declarations of a signal must agree on.
fn signal_terms(decl: &Declaration) -> Option<(&str, Option<&str>, Option<Literal>)> {
    let DeclKind::Signal(signal) = &decl.ast().kind else { return None };
    let mut default = signal.default.as_ref().map(|default| default.value.clone());
    if let Some(Literal::List(strings)) = &mut default {
        strings.iter_mut().for_each(|string| string.span = Default::default());
    }
    let from = signal.from.as_ref().map(|from| from.value.value.as_str());
    (!decl.ast().broken).then_some((&signal.value_type.value, from, default))
}

/// The error for an `override` or `extend` that is not of the same sort as its original.
fn wrong_kind(decl: &Declaration, original: &Declaration) -> Option<Diagnostic> {
    let sort = |decl: &Declaration| match decl.keyword() {
        Keyword::Extend => Keyword::Lexicon,
        Keyword::Boundary => Keyword::Commitment,
        Keyword::Drop => Keyword::Downgrade,
        Keyword::Withhold => Keyword::Promote,
        keyword => keyword,
    };
    if sort(decl) == sort(original) {
        return None;
    }
    let (name, is) = (decl.name(), with_article(&original.noun()));
    let (message, help) = match decl.keyword() {
        Keyword::Extend => {
            (format!("`{name}` is {is}, not a lexicon"), "only a lexicon can be extended")
        }
        _ => (
            format!("{} cannot override {is}", with_article(&decl.noun())),
            "keep to the original's kind, or choose another name and remove `override`",
        ),
    };
    let error =
        Diagnostic::new(Code::TypeMismatch, decl.name_place(), message).label("the wrong kind");
    Some(
        error
            .related(original.name_place(), format!("`{name}` is declared as {is} here"))
            .help(help),
    )
}

fn shadow_warning(db: &dyn Db, decl: &Declaration, hidden: &Declaration) -> Option<Diagnostic> {
    if decl.allows(Code::ShadowedName) {
        return None;
    }
    let (name, noun, from) = (decl.name(), hidden.noun(), hidden.file.name(db));
    let message = format!("`{name}` shadows the {noun} from `{from}`");
    let warning = Diagnostic::new(Code::ShadowedName, decl.name_place(), message)
        .label("only this file reads this one")
        .related(hidden.name_place(), "imported rules still read this one");
    let (at, replace) = (decl.before_keyword(), "Override the imported one");
    Some(match (decl.keyword(), hidden.keyword()) {
        (Keyword::Lexicon, Keyword::Lexicon) => warning
            .help("write `extend lexicon` to add to it, or `override lexicon` to replace it everywhere")
            .fix("Extend the imported one", at, "extend ")
            .fix(replace, at, "override "),
        (Keyword::Concept, Keyword::Concept) => warning
            .help("write `override concept` to replace it everywhere, or choose another name")
            .fix(replace, at, "override "),
        (Keyword::Let, Keyword::Let) => warning
            .help("write `override let` to replace it everywhere, or choose another name")
            .fix(replace, at, "override "),
        _ => warning.help("choose another name; `extend` and `override` need the same kind"),
    })
}
