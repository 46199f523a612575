//! Instruments a shader's loops, so that an infinite one ends and can be located.

use super::outputs::{remove_outputs, replace_output_layout};
use super::rewriter::Rewriter;
use crate::gl::Stage;
use crate::shaders::syntax::loops::Loop;

/// The limit on loop iterations in one invocation. Mesa's software renderer silently ends loops after 65,535.
pub(crate) const MAX_LOOP_ITERATIONS: u32 = 60_000;
/// The output in which a probe's vertex or geometry stage reports a loop. Loops are numbered from 1, and 0 is none.
pub(crate) const PROBE_VARYING: &str = "sward_probe_loop";
/// A probe's fragment stage writes that number divided by this as its depth.
pub(crate) const PROBE_DEPTH_SCALE: f32 = (1 << 20) as f32;

/// Limits the loops that have no counter. The others stay as they are, so that the driver can unroll them.
pub(crate) fn limit_loops(rewriter: &mut Rewriter) {
    insert_guards(rewriter, |found| !found.has_counter);
}

/// Makes `stage` output nothing but the number of a loop that exceeds the limit.
pub(crate) fn convert_to_probe(rewriter: &mut Rewriter, stage: Stage) {
    insert_guards(rewriter, |_| true);
    let is_exceeded = format!("sward_iteration_count > {MAX_LOOP_ITERATIONS}");
    if stage == Stage::Fragment {
        // A discarded fragment would report nothing.
        rewriter.rename_identifier("discard", "sward_iteration_count += 0");
        let depth = format!("float(sward_longest_loop) / {PROBE_DEPTH_SCALE:?}");
        return rewriter.run_after_main(&format!("gl_FragDepth = {is_exceeded} ? {depth} : 1.0;"));
    }
    remove_outputs(rewriter);
    rewriter.add_epilogue(&format!("flat out int {PROBE_VARYING};"));
    rewriter.run_after_main(&format!("{PROBE_VARYING} = {is_exceeded} ? sward_longest_loop : 0;"));
    if stage == Stage::Geometry {
        replace_output_layout(rewriter);
        rewriter.add_prologue("void sward_ignore() {}");
        rewriter.rename_identifier("EmitVertex", "sward_ignore");
        rewriter.rename_identifier("EndPrimitive", "sward_ignore");
        rewriter.run_after_main(&format!("if ({is_exceeded}) EmitVertex();"));
    }
}

/// Of nested loops, the one with the most consecutive iterations is reported.
fn insert_guards(rewriter: &mut Rewriter, should_guard: impl Fn(&Loop) -> bool) {
    let loops = &rewriter.source.get_loop_analysis().loops;
    if !loops.iter().any(&should_guard) {
        return;
    }
    rewriter.add_prologue(&format!(
        "int sward_iteration_count = 0, sward_longest_run = 0, sward_longest_loop = 0;
        bool sward_guard(bool sward_condition, inout int sward_count, int sward_loop) {{
            sward_count = sward_condition ? sward_count + 1 : 0;
            if (sward_count > sward_longest_run) {{ sward_longest_run = sward_count; sward_longest_loop = sward_loop; }}
            return ++sward_iteration_count <= {MAX_LOOP_ITERATIONS} && sward_condition;
        }}"
    ));
    for (Loop { condition, .. }, number) in loops.iter().zip(1..).filter(|(found, _)| should_guard(found)) {
        rewriter.add_prologue(&format!("int sward_count_{number} = 0;"));
        rewriter.insert_before_token(
            condition.start,
            if condition.is_empty() { "sward_guard((true" } else { "sward_guard((" },
        );
        rewriter.insert_before_token(condition.end, &format!("), sward_count_{number}, {number})"));
    }
}
