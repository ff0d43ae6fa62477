//! The rules that no test has exercised.

use std::collections::HashMap;

use crate::cli::report::counted;
use crate::cli::terminal::one_line;
use crate::compiler::{self, Database, File, Place, Renderer};
use crate::pack::display_name;
use crate::testing::Goal;

/// The report, and the percentage of rules that are covered. Any file's tests may cover a rule, and
/// a built-in rule counts only when its own module is tested.
pub(super) fn report(db: &Database, files: &[File]) -> (String, f64) {
    let (mut goals, mut positions): (Vec<(Place, Goal<'_>)>, _) = (Vec::new(), HashMap::new());
    for &file in files {
        let module = file.std_module(db);
        for (place, goal) in compiler::test_goals(db, file) {
            let owner = place.file.std_path(db).map(compiler::std_owner);
            if owner != module {
                continue;
            }
            let position = *positions.entry(place).or_insert(goals.len());
            match goals.get_mut(position) {
                Some((_, known)) => known.unseen.retain(|it| goal.unseen.contains(it)),
                None => goals.push((place, goal)),
            }
        }
    }
    let gaps: Vec<_> = goals.iter().filter(|(_, goal)| !goal.unseen.is_empty()).collect();
    let (covered, total) = (goals.len() - gaps.len(), goals.len());
    let percent = if total == 0 { 100.0 } else { 100.0 * covered as f64 / total as f64 };
    let mut report = format!(
        "Coverage: {covered} of {} ({}%).\n",
        counted(total as u64, "rule"),
        percent.floor()
    );
    let mut renderer = Renderer::new(db);
    for (place, goal) in gaps {
        let (file, line) = (one_line(place.file.name(db)), renderer.positions(*place).0.line);
        let (id, unseen) = (display_name(goal.id), goal.unseen.join(", and never "));
        report += &format!("  {file}:{line}: `{id}` never {unseen}\n");
    }
    (report, percent)
}
