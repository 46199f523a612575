//! Generates `docs/settings.md` from the settings' declarations.

use super::SettingDescriptor;
use super::keys::SECTIONS;

/// Returns the Markdown reference of every scene key.
pub fn generate_settings_page() -> String {
    let mut page = String::from(
        "# Settings\n\nEvery key of a [scene](scenes.md). This page is generated from `src/scene` by \
         `sward settings`.\n",
    );
    for section in SECTIONS {
        let heading = if section.is_list { format!("[[{}]]", section.name) } else { format!("[{}]", section.name) };
        section.read_defaults(|defaults| {
            page += &format!("\n## `{heading}`\n\n{}\n\n", defaults.get_help());
            let settings = defaults.list_settings();
            if !settings.is_empty() {
                page += "| Key | Default | Takes | Unit | Meaning |\n|---|---|---|---|---|\n";
            }
            for SettingDescriptor { name, help, unit, value_type, .. } in settings {
                let default = defaults.get_value(name).map_or_default(|value| format!("`{value}`"));
                page += &format!("| `{name}` | {default} | {value_type} | {unit} | {help} |\n");
            }
        });
    }
    page
}
