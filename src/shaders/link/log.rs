//! Parses the info logs of different vendors' drivers.

/// One error or warning.
#[derive(Debug, PartialEq, Eq)]
pub struct LogEntry<'a> {
    /// The 1-based line in the text that the driver compiled.
    pub(crate) line: Option<usize>,
    /// The text after the location.
    pub message: &'a str,
}

/// Returns the errors in `log`, in order. Warnings are omitted unless there are no errors.
pub fn parse_errors(log: &str) -> Vec<LogEntry<'_>> {
    let iter_lines =
        || log.lines().map(|line| line.trim_matches([' ', '\0'])).filter(|line| line.contains(char::is_alphabetic));
    let is_warning = |line: &str| line.starts_with("WARNING") || parse_entry(line).message.starts_with("warning");
    let mut errors: Vec<_> = iter_lines().filter(|line| !is_warning(line)).map(parse_entry).collect();
    // AMD and Intel surround their errors with headers, totals and echoed source lines.
    if errors.iter().any(|entry| entry.line.is_some()) {
        errors.retain(|entry| entry.line.is_some());
    }
    if errors.is_empty() { iter_lines().map(parse_entry).collect() } else { errors }
}

/// Mesa writes `0:13(2): error: …`, NVIDIA `0(13) : error C1008: …`, and other drivers `ERROR: 0:13: …`.
fn parse_entry(text: &str) -> LogEntry<'_> {
    let text = text.strip_prefix("ERROR:").unwrap_or(text).trim_start();
    let parse_location = || {
        let (_source, rest) = split_leading_number(text)?;
        let (line, rest) = split_leading_number(rest.strip_prefix([':', '('])?)?;
        Some((line, rest.split_once(':')?.1.trim_start()))
    };
    let (line, message) = parse_location().map_or((None, text), |(line, message)| (Some(line), message));
    LogEntry { line, message: message.strip_prefix("error: ").unwrap_or(message) }
}

fn split_leading_number(text: &str) -> Option<(usize, &str)> {
    let (digits, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    Some((digits.parse().ok()?, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_vendor_format_yields_a_line_and_a_message() {
        for (log, line, message) in [
            ("0:9(1): warning: unused\n0:13(2): error: `x' undeclared\n", Some(13), "`x' undeclared"),
            (
                "0(9) : warning C7533: old\n0(13) : error C1008: undefined \"x\"",
                Some(13),
                "error C1008: undefined \"x\"",
            ),
            ("WARNING: 0:9: old\r\nERROR: 0:30: 'x' : undeclared\r\n\0", Some(30), "'x' : undeclared"),
            ("error: no main\n", None, "no main"),
            ("ERROR: 1 compilation errors.", None, "1 compilation errors."),
        ] {
            assert_eq!(parse_errors(log), [LogEntry { line, message }], "{log}");
        }
    }
}

#[test]
fn headers_and_echoed_source_do_not_displace_errors() {
    let log = "Vertex shader failed to compile with the following errors:\nERROR: 0:7: error(#143) Undeclared identifier: a\n\
               float b = a;\nERROR: error(#273) 1 compilation errors.  No code generated";
    assert_eq!(parse_errors(log), [LogEntry { line: Some(7), message: "error(#143) Undeclared identifier: a" }]);
}
