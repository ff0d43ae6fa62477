//! The files that `tools` names: what each tool is called, and the JSON Schema of its arguments.

use std::sync::Arc;

use serde_json::Value;

use crate::compiler::parse::pieces::pieces;
use crate::compiler::resolve::modules::dependencies;
use crate::compiler::source::db::{Db, File};
use crate::syntax::ast::DeclKind;

/// Where the APIs keep a list of tools, or one tool.
const WRAPPERS: [&str; 8] = [
    "tools",
    "result",
    "function",
    "functions",
    "toolSpec",
    "toolConfig",
    "functionDeclarations",
    "function_declarations",
];
/// What they call the schema of its arguments.
const PARAMETERS: [&str; 4] = ["parameters", "input_schema", "inputSchema", "parametersJsonSchema"];
/// How many `$ref`s and alternatives are followed for one value, since they may form a circle.
const MOST_BRANCHES: usize = 256;

#[derive(Debug, PartialEq)]
pub(crate) struct Tool {
    pub(crate) name: String,
    pub(crate) description: String,
    /// `null` if it is not given.
    parameters: Value,
}

/// The tools in a file, or why it has none.
#[salsa::tracked]
pub(crate) fn tools_in(db: &dyn Db, file: File) -> Result<Vec<Arc<Tool>>, String> {
    let json: Value =
        serde_json::from_str(file.data(db)?).map_err(|error| format!("it is not JSON: {error}"))?;
    let (mut tools, mut pending) = (Vec::new(), vec![&json]);
    while let Some(value) = pending.pop() {
        pending.extend(value.as_array().into_iter().flatten().rev());
        let wrapped = WRAPPERS.iter().find_map(|key| value.get(key));
        match (wrapped, value["name"].as_str()) {
            (Some(inner), _) => pending.push(inner),
            (None, Some(name)) => {
                let schema =
                    PARAMETERS.iter().find_map(|key| value.get(key)).unwrap_or(&Value::Null);
                tools.push(Arc::new(Tool {
                    name: name.to_owned(),
                    description: value["description"].as_str().unwrap_or_default().to_owned(),
                    parameters: schema.get("json").unwrap_or(schema).clone(),
                }));
            }
            (None, None) => {}
        }
    }
    if tools.is_empty() { Err("it has no tool with a `name`".to_owned()) } else { Ok(tools) }
}

/// The files that the `tools` of this policy, and of all that it imports, name.
fn schema_files(db: &dyn Db, root: File) -> Vec<File> {
    let named_in = |file: File| {
        pieces(db, file).iter().filter_map(move |piece| match &piece.decl()?.kind {
            DeclKind::Tools(path) => db.imported_file(file, &path.value),
            _ => None,
        })
    };
    dependencies(db, root).into_iter().flat_map(named_in).collect()
}

/// The tools that a file's guards are checked against.
pub(crate) fn tools_of(db: &dyn Db, file: File) -> Vec<&Tool> {
    let readable = schema_files(db, file).into_iter().flat_map(|it| tools_in(db, it).as_ref());
    readable.flatten().map(|tool| &**tool).collect()
}

/// What a JSON value may be: whatever one of these schemas allows, each with the tool that has it.
#[derive(Clone, Debug)]
pub(crate) struct Schema<'a>(Vec<(&'a Tool, &'a Value)>);

impl<'a> Schema<'a> {
    /// The arguments of a call of any of these tools.
    pub(crate) fn arguments(tools: impl IntoIterator<Item = &'a Tool>) -> Schema<'a> {
        Schema::of(tools.into_iter().map(|tool| (tool, &tool.parameters)))
    }

    /// Follows references, and spells alternatives out. What can't be followed allows anything.
    fn of(schemas: impl Iterator<Item = (&'a Tool, &'a Value)>) -> Schema<'a> {
        let mut all = Vec::new();
        for (tool, schema) in schemas {
            let (mut pending, mut followed) = (vec![schema], 0);
            while let Some(schema) = pending.pop() {
                followed += 1;
                let branches =
                    ["anyOf", "oneOf", "allOf"].iter().find_map(|key| schema[key].as_array());
                match (schema["$ref"].as_str(), branches) {
                    _ if followed > MOST_BRANCHES => all.push((tool, &Value::Null)),
                    (Some(path), _) => {
                        let target =
                            path.strip_prefix('#').and_then(|it| tool.parameters.pointer(it));
                        pending.push(target.unwrap_or(&Value::Null));
                    }
                    (None, Some(branches)) => {
                        all.extend(schema.get("properties").map(|_| (tool, schema)));
                        pending.extend(branches);
                    }
                    (None, None) => all.push((tool, schema)),
                }
            }
        }
        all.sort_by_key(|(tool, schema)| (&tool.name, std::ptr::from_ref(*schema)));
        all.dedup_by_key(|(_, schema)| std::ptr::from_ref(*schema));
        Schema(all)
    }

    /// The names of the types that it may have, but for `null`. Nothing, if it may have any.
    pub(crate) fn types(&self) -> Option<Vec<String>> {
        let mut types = Vec::new();
        for (_, schema) in &self.0 {
            let named = schema.get("type")?;
            let named = named.as_array().map_or(std::slice::from_ref(named), Vec::as_slice);
            // Gemini writes them in capitals.
            types.extend(named.iter().filter_map(Value::as_str).map(str::to_lowercase));
        }
        types.iter_mut().filter(|it| *it == "integer").for_each(|it| *it = "number".to_owned());
        types.retain(|it| it != "null");
        types.sort();
        types.dedup();
        (!types.is_empty()).then_some(types)
    }

    /// Each member that is listed, with its description.
    pub(crate) fn members(&self) -> Vec<(&'a str, &'a str)> {
        let listed =
            self.0.iter().filter_map(|(_, schema)| schema["properties"].as_object()).flatten();
        let mut members = Vec::from_iter(
            listed.map(|(name, it)| (&**name, it["description"].as_str().unwrap_or_default())),
        );
        members.sort();
        members.dedup_by_key(|(name, _)| *name);
        members
    }

    /// Nothing, if no object that it allows has this member.
    pub(crate) fn member(&self, name: &str) -> Option<Schema<'a>> {
        let member = |&(tool, schema): &(&'a Tool, &'a Value)| {
            let is_open = match (&schema["additionalProperties"], schema.get("properties")) {
                _ if schema.get("patternProperties").is_some() => true,
                (Value::Null, listed) => {
                    listed.is_none() && Schema(vec![(tool, schema)]).may_be("object")
                }
                (others, _) => *others != Value::Bool(false),
            };
            let other = is_open.then(|| &schema["additionalProperties"]);
            Some((tool, schema["properties"].get(name).or(other)?))
        };
        Some(Schema::of(self.0.iter().filter_map(member))).filter(|found| !found.0.is_empty())
    }

    pub(crate) fn elements(&self) -> Schema<'a> {
        let arrays = self.0.iter().filter(|it| Schema(vec![**it]).may_be("array"));
        Schema::of(arrays.map(|&(tool, schema)| (tool, &schema["items"])))
    }

    /// The strings that it is limited to, if it is.
    pub(crate) fn choices(&self) -> Option<Vec<&'a str>> {
        let strings = self.0.iter().filter(|it| Schema(vec![**it]).may_be("string"));
        let lists: Option<Vec<_>> = strings.map(|(_, schema)| schema["enum"].as_array()).collect();
        Some(lists?.into_iter().flatten().filter_map(Value::as_str).collect())
    }

    fn may_be(&self, wanted: &str) -> bool {
        self.0.iter().any(|(_, schema)| schema["type"] != "null")
            && self.types().is_none_or(|types| types.iter().any(|it| it == wanted))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
