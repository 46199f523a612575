//! Gives the front end shaders with random damage, as a user's are between two keystrokes.

use super::generator::{GeneratedShader, generate_statements};
use crate::support::{create_seeded_config, read_embedded_shader};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use sward::shaders::{FileState, LiveNumbers, ProgramDescriptor, ShaderSources};

const INSERTIONS: &str = "( ) { } [ ] ; , = . ## # \\ /* // \" é 1.5 1e 0x ++ : ? for( while( do if( else case const out in \
    uniform struct layout( void main() gl_Position EmitVertex() \n#if\t \n#else\n \n#endif\n \n#define\t \n#line\t \n#version\t";

proptest! {
    #![proptest_config(create_seeded_config())]

    #[test]
    fn damaged_shader_gives_text_or_a_located_error(
        statements in generate_statements(),
        name in select(vec!["", "grass/blade.geom", "curves/tube.geom", "lessons/plain/16-explode.geom"]),
        edits in prop::collection::vec((any::<Index>(), 0..12usize, select(Vec::from_iter(INSERTIONS.split(' ')))), 1..5),
    ) {
        let mut text = if name.is_empty() { GeneratedShader::new(&statements).text } else { read_embedded_shader(name) };
        for (index, removed_count, insertion) in edits {
            let start = text.floor_char_boundary(index.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + removed_count), insertion);
        }
        let mut sources = ShaderSources::from_directory("mine".into());
        sources.snapshot.extend([
            ("a.vert".into(), FileState::Text("#version 330\nvoid main() {}".into())),
            ("a.frag".into(), FileState::Text("#version 330\nvoid main() {}".into())),
            ("a.geom".into(), FileState::Text(text)),
        ]);
        match ProgramDescriptor::from_stems(&["a"]).list_driver_texts(&mut sources, LiveNumbers::Always) {
            Ok(texts) => prop_assert!(texts.iter().all(|(_, text)| text.starts_with("#version") && text.is_ascii())),
            Err(error) => prop_assert!(error.line.is_some(), "{error}"),
        }
    }
}
