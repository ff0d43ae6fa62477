//! Random expressions over calls and JSON agree with a naive model, which parses everything with
//! serde_json and tries every element every time. The runs are long enough for the catalogs.

use std::cmp::Ordering;

use hedgerow::{Message, ToolCall, VerdictStatus};
use serde_json::{Value, json};

use crate::pack;

/// What the model knows. The last call is the one being judged.
#[derive(Default)]
struct World {
    calls: Vec<Call>,
    turn_start: usize,
    prompts: Vec<Value>,
    variables: Vec<Value>,
    /// Whether the last call's arguments are an object, or none at all.
    is_readable: bool,
}

struct Call {
    name: &'static str,
    args: Value,
    result: Value,
}

/// An expression's source, and its value in the model. `null` is unknown, and a call is an object.
struct Term(String, Box<dyn Fn(&mut World) -> Value>);

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Call,
    Json,
    Text,
}

/// A seeded generator, with the sorts of the variables in scope.
struct Dice(u64, Vec<Sort>);

impl World {
    fn call(&self, at: usize, first: usize) -> Value {
        let Call { name, args, result } = &self.calls[at];
        json!({"name": name, "args": args, "result": result, "index": at - first})
    }

    fn calls_from(&self, first: usize) -> Value {
        (first..self.calls.len() - 1).map(|at| self.call(at, first)).collect()
    }
}

fn literal(value: Value) -> Term {
    Term(value.to_string(), Box::new(move |_| value.clone()))
}

impl Term {
    /// `form` has a `$` for the operand.
    fn map(self, form: &str, apply: impl Fn(Value) -> Value + 'static) -> Term {
        Term(form.replace('$', &self.0), Box::new(move |world| apply(self.1(world))))
    }

    fn member(self, key: &'static str) -> Term {
        self.map(&format!("$.{key}"), move |of| of[key].clone())
    }

    /// Nothing is known to be missing from arguments that can't be read.
    fn known(self) -> Term {
        let rests_on_arguments = self.0.contains("call.args") && !self.0.ends_with(".args");
        let source = format!("known({})", self.0);
        let value = move |world: &mut World| {
            let is_known = !self.1(world).is_null();
            json!((is_known || !rests_on_arguments || world.is_readable).then_some(is_known))
        };
        Term(source, Box::new(value))
    }

    fn join(self, op: &str, other: Term, apply: impl Fn(Value, Value) -> Value + 'static) -> Term {
        let source = format!("({} {op} {})", self.0, other.0);
        Term(source, Box::new(move |world| apply(self.1(world), other.1(world))))
    }
}

fn compare(op: &str, left: &Value, right: &Value) -> Value {
    let order = match (left, right) {
        (Value::Number(a), Value::Number(b)) => a.as_f64().partial_cmp(&b.as_f64()),
        (Value::String(a), Value::String(b)) => Some(a.cmp(b)),
        _ if left.is_null() || std::mem::discriminant(left) != std::mem::discriminant(right) => {
            None
        }
        _ if op != "==" && op != "!=" => None,
        _ => Some(if left == right { Ordering::Equal } else { Ordering::Less }),
    };
    json!(order.map(|order| match op {
        "==" => order.is_eq(),
        "!=" => order.is_ne(),
        "<" => order.is_lt(),
        "<=" => order.is_le(),
        ">" => order.is_gt(),
        _ => order.is_ge(),
    }))
}

/// Kleene's `or` if `decisive`, else `and`.
fn junction(decisive: bool, truths: &[Value]) -> Value {
    if truths.contains(&json!(decisive)) {
        return json!(decisive);
    }
    json!(truths.iter().all(Value::is_boolean).then_some(!decisive))
}

fn is_in(item: Value, of: Value) -> Value {
    match (&item, of) {
        (Value::Null, _) => Value::Null,
        (Value::String(key), Value::Object(members)) => json!(members.contains_key(key)),
        (_, Value::Array(all)) => {
            junction(true, &Vec::from_iter(all.iter().map(|it| compare("==", &item, it))))
        }
        _ => Value::Null,
    }
}

fn quantify(op: &str, elements: &[Value], values: &[Value]) -> Value {
    let mut fitting = elements.iter().zip(values).filter(|it| *it.1 == true).map(|it| it.0);
    match op {
        "any" | "all" => junction(op == "any", values),
        "first" => json!(fitting.next()),
        "last" => json!(fitting.next_back()),
        "count" => json!(values.iter().all(Value::is_boolean).then(|| fitting.count())),
        _ => json!(values.iter().map(Value::as_f64).sum::<Option<f64>>()),
    }
}

impl Dice {
    fn roll(&mut self, sides: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % sides
    }

    fn pick<T: Copy>(&mut self, from: &[T]) -> T {
        from[self.roll(from.len())]
    }

    /// Mostly `{"n": number, "s": string, "l": array}`, with one in `oddity` parts of any type.
    fn document(&mut self, oddity: usize) -> Value {
        let list = Vec::from_iter((0..self.roll(4)).map(|_| self.roll(3)));
        let mut whole = json!({"n": self.roll(3), "s": self.pick(&["n", "é\n", "z"]), "l": list});
        let odd = json!([null, true, false, 2.5, "1", "n", [], [null, "n"], [[1]], {}, {"n": 1}]);
        for part in ["/n", "/s", "/l", ""] {
            if self.roll(oddity) == 0 {
                *whole.pointer_mut(part).unwrap() = odd[self.roll(11)].clone();
            }
        }
        whole
    }

    /// A call's input or output as it is written, and as the model reads it.
    fn payload(&mut self, oddity: usize) -> (String, Value) {
        let value = self.document(oddity);
        if self.roll(oddity) == 0 {
            return (
                self.pick(&["", "Error", r#"{"n": 1"#, r#"{"n":1,"n":1}"#]).into(),
                Value::Null,
            );
        }
        let escaped = value.to_string().replace("\"n\"", r#""\u006e""#);
        ([value.to_string(), format!("{value:#}"), escaped][self.roll(3)].clone(), value)
    }

    fn variable(&mut self, sort: Sort) -> Option<Term> {
        let fitting = Vec::from_iter((0..self.1.len()).filter(|at| self.1[*at] == sort));
        let at = (!fitting.is_empty() && self.roll(4) > 0).then(|| self.pick(&fitting))?;
        Some(Term(format!("v{at}"), Box::new(move |world| world.variables[at].clone())))
    }

    fn call(&mut self, depth: usize) -> Term {
        match self.variable(Sort::Call) {
            Some(variable) => variable,
            None if depth > 0 && self.roll(3) == 0 => self.chosen(Sort::Call, depth),
            None => Term("call".into(), Box::new(|world| world.call(world.calls.len() - 1, 0))),
        }
    }

    fn chosen(&mut self, sort: Sort, depth: usize) -> Term {
        let op = self.pick(&["first", "last"]);
        self.quantifier(op, sort, depth)
    }

    /// The member `key` of some call's input or output, or now and then something else.
    fn json(&mut self, key: &'static str, depth: usize) -> Term {
        if let Some(variable) = self.variable(Sort::Json).filter(|_| key != "l") {
            return variable;
        }
        let call = self.call(depth);
        let has_result = call.0 != "call" && self.roll(2) == 0;
        let whole = call.member(if has_result { "result" } else { "args" });
        match self.roll(16) {
            0 => whole,
            1 => whole.member(self.pick(&["n", "s", "l", "absent"])),
            2 => whole.member("l").map("$[1]", |of| of[1].clone()),
            3 => whole.map(&format!("$[{key:?}]"), move |of| of[key].clone()),
            4 if depth > 0 => self.chosen(Sort::Json, depth),
            _ => whole.member(key),
        }
    }

    fn number(&mut self, depth: usize) -> Term {
        match self.roll(if depth > 0 { 6 } else { 3 }) {
            0 => literal(json!(self.pick(&[0, 1, 2, 12]))),
            1 => self.call(depth).member("index"),
            2 => self.json("l", depth).map("count($)", |of| {
                json!(of.as_array().map(Vec::len).or(of.as_object().map(|it| it.len())))
            }),
            _ => {
                let (op, sort) =
                    (self.pick(&["count", "sum"]), self.pick(&[Sort::Call, Sort::Json]));
                self.quantifier(op, sort, depth)
            }
        }
    }

    fn quantifier(&mut self, op: &'static str, sort: Sort, depth: usize) -> Term {
        let list = match sort {
            Sort::Json => self.json("l", 0),
            Sort::Text => Term("history.prompts".into(), Box::new(|world| json!(world.prompts))),
            Sort::Call if self.roll(3) == 0 => {
                Term("calls".into(), Box::new(|world| world.calls_from(world.turn_start)))
            }
            Sort::Call => Term("history.calls".into(), Box::new(|world| world.calls_from(0))),
        };
        let head = format!("v{} in {}", self.1.len(), list.0);
        self.1.push(sort);
        let (test, amount) = (self.truth(depth - 1), self.json("n", 0));
        self.1.pop();
        let source = match op {
            "count" => format!("count({head}: {})", test.0),
            "sum" => format!("sum({head} where {}: {})", test.0, amount.0),
            _ => format!("({op} {head}: {})", test.0),
        };
        let value = move |world: &mut World| {
            let Value::Array(elements) = list.1(world) else { return Value::Null };
            let values = Vec::from_iter(elements.iter().map(|element| {
                world.variables.push(element.clone());
                let value = match test.1(world) {
                    Value::Bool(true) if op == "sum" => amount.1(world),
                    Value::Bool(false) if op == "sum" => json!(0),
                    value => value,
                };
                world.variables.pop();
                value
            }));
            quantify(op, &elements, &values)
        };
        Term(source, Box::new(value))
    }

    fn truth(&mut self, depth: usize) -> Term {
        let mut op = self.pick(&["==", "==", "==", "!=", "<", "<=", ">", ">="]);
        let key = self.pick(&["n", "n", "s", "l"]);
        let (left, right) = match self.roll(if depth > 0 { 15 } else { 11 }) {
            0 | 1 => (self.json(key, depth), self.json(key, 0)),
            2 => (self.json("n", depth), self.number(depth)),
            3 => (self.number(depth), self.number(0)),
            4 => (self.json("s", depth), self.variable(Sort::Text).unwrap_or(literal(json!("z")))),
            5 => {
                op = self.pick(&["==", "!="]);
                (self.call(depth).member("name"), literal(json!("get")))
            }
            6 => return self.json(key, depth).known(),
            7 => return self.json(key, depth).join("in", self.json("l", 0), is_in),
            8 => return self.truth(depth).map("(not $)", |of| json!(of.as_bool().map(|it| !it))),
            9 | 10 => {
                let is_or = self.roll(3) == 0;
                let join = move |left, right| junction(is_or, &[left, right]);
                return self.truth(depth).join(
                    if is_or { "or" } else { "and" },
                    self.truth(0),
                    join,
                );
            }
            _ => {
                let sort = self.pick(&[Sort::Call, Sort::Call, Sort::Call, Sort::Json, Sort::Text]);
                let op = self.pick(&["any", "all"]);
                return self.quantifier(op, sort, depth);
            }
        };
        left.join(op, right, move |left, right| compare(op, &left, &right))
    }
}

#[test]
fn every_verdict_is_the_naive_models() {
    let mut seen = [0; 3];
    for seed in 0..40 {
        let dice = &mut Dice(seed, Vec::new());
        let terms = Vec::from_iter((0..10).map(|nth| dice.truth(1 + usize::from(nth == 0))));
        let guard =
            |(nth, term): (usize, &Term)| format!("guard g{nth} on * {{ require {} }}\n", term.0);
        let pack = pack(&String::from_iter(terms.iter().enumerate().map(guard)));
        let (mut conversation, mut world) = (pack.conversation(), World::default());
        let (oddity, turn_length) = (dice.pick(&[6, 60, 6000]), dice.pick(&[1, 8, 200]));
        let mut unanswered = Vec::new();
        while world.calls.len() < 44 {
            if dice.roll(turn_length) == 0 {
                let prompt = dice.pick(&["n", "z"]);
                conversation.push(&Message::user(prompt)).unwrap();
                world.prompts.push(json!(prompt));
                world.turn_start = world.calls.len();
            }
            let (name, (input, args)) = (dice.pick(&["get", "put"]), dice.payload(oddity));
            world.is_readable = args.is_object() || ["", "null"].contains(&&*input);
            let call = ToolCall::new(name, input).with_id(world.calls.len().to_string());
            world.calls.push(Call { name, args, result: Value::Null });
            let is_only_proposed = dice.roll(6) == 0;
            let ruling = if is_only_proposed {
                conversation.preview_call(&call).unwrap()
            } else {
                conversation.push(&Message::assistant("").with_call(call)).unwrap().calls[0].clone()
            };
            for (verdict, term) in ruling.verdicts.iter().zip(&terms) {
                let (status, nth) = match term.1(&mut world) {
                    Value::Bool(true) => (VerdictStatus::Upheld, 0),
                    Value::Bool(false) => (VerdictStatus::Violated, 1),
                    _ => (VerdictStatus::Unchecked, 2),
                };
                assert_eq!(
                    verdict.status, status,
                    "seed {seed}, call {}: {}",
                    ruling.index, term.0
                );
                seen[nth] += 1;
            }
            if is_only_proposed {
                world.calls.pop();
            } else {
                unanswered.push(ruling.index);
            }
            while !unanswered.is_empty() && dice.roll(4) > 0 {
                let at = unanswered.swap_remove(dice.roll(unanswered.len()));
                let (output, result) = dice.payload(oddity);
                conversation.push(&Message::tool(at.to_string(), output)).unwrap();
                world.calls[at].result = result;
            }
            // A pack that reads no earlier turn's calls does not keep them for a late result.
            unanswered.retain(|at| *at >= world.turn_start);
            if dice.roll(30) == 0 {
                conversation = pack.resume(&conversation.save()).unwrap();
            }
        }
    }
    assert!(seen.iter().all(|count| *count > 2000), "{seen:?}");
}
