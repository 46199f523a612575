//! A PLY's header, and the values that follow it in any of its three encodings.

use crate::diagnostic::{Diagnostic, reject};
use crate::io::decode_text;

const MAX_HEADER_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ScalarType {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    F32,
    F64,
}

impl ScalarType {
    fn from_name(name: &str) -> Result<Self, Diagnostic> {
        Ok(match name {
            "char" | "int8" => Self::I8,
            "uchar" | "uint8" => Self::U8,
            "short" | "int16" => Self::I16,
            "ushort" | "uint16" => Self::U16,
            "int" | "int32" => Self::I32,
            "uint" | "uint32" => Self::U32,
            "float" | "float32" => Self::F32,
            "double" | "float64" => Self::F64,
            _ => reject!("`{}` is not a type", name.escape_debug()),
        })
    }

    /// Returns the value that a colour has at full intensity.
    pub(super) fn get_full_scale(self) -> f64 {
        match self {
            Self::F32 | Self::F64 => 1.0,
            Self::U16 => 65535.0,
            _ => 255.0,
        }
    }
}

pub(super) struct Property {
    /// In lower case.
    pub(super) name: String,
    pub(super) value_type: ScalarType,
    /// Set for a list.
    pub(super) count_type: Option<ScalarType>,
}

pub(super) struct Element {
    pub(super) name: String,
    pub(super) count: usize,
    pub(super) properties: Vec<Property>,
}

impl Element {
    pub(super) fn find_property(&self, names: &[&str]) -> Option<usize> {
        self.properties.iter().position(|property| names.contains(&property.name.as_str()))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Ascii,
    LittleEndian,
    BigEndian,
}

pub(super) struct Header {
    pub(super) elements: Vec<Element>,
    pub(super) texture_names: Vec<String>,
}

pub(super) struct ValueReader<'a> {
    bytes: &'a [u8],
    offset: usize,
    encoding: Encoding,
    line_end: u8,
}

pub(super) fn read_header(bytes: &[u8]) -> Result<(Header, ValueReader<'_>), Diagnostic> {
    let mut header = Header { elements: Vec::new(), texture_names: Vec::new() };
    let line_end = if bytes.starts_with(b"ply\r") && !bytes.starts_with(b"ply\r\n") { b'\r' } else { b'\n' };
    let (mut encoding, mut offset) = (None, 0);
    for (index, line) in
        bytes[..bytes.len().min(MAX_HEADER_BYTES)].split_inclusive(|&byte| byte == line_end).enumerate()
    {
        offset += line.len();
        let text = decode_text(line);
        let mut parse_line = || {
            match (&Vec::from_iter(text.split_whitespace())[..], header.elements.last_mut()) {
                ([signature], _) if index == 0 && signature.eq_ignore_ascii_case("ply") => {}
                _ if index == 0 => reject!("a .ply file begins with `ply`"),
                (["format", "ascii", ..], _) => encoding = Some(Encoding::Ascii),
                (["format", "binary_little_endian", ..], _) => encoding = Some(Encoding::LittleEndian),
                (["format", "binary_big_endian", ..], _) => encoding = Some(Encoding::BigEndian),
                (["comment", "TextureFile", name @ ..], _) => header.texture_names.push(name.join(" ")),
                ([] | ["comment" | "obj_info", ..], _) => {}
                (["element", name, count], _) if let Ok(count) = count.parse() => {
                    header.elements.push(Element { name: name.to_lowercase(), count, properties: Vec::new() })
                }
                (["property", types @ .., name], Some(element)) if matches!(types, [_] | ["list", _, _]) => {
                    element.properties.push(Property {
                        name: name.to_lowercase(),
                        value_type: ScalarType::from_name(types[types.len() - 1])?,
                        count_type: types.get(1).map(|name| ScalarType::from_name(name)).transpose()?,
                    })
                }
                (["end_header"], _) => return Ok(true),
                _ => reject!(
                    "`{}` is not a line of a PLY header",
                    String::from_iter(text.trim().escape_debug().take(60))
                ),
            }
            Ok(false)
        };
        if parse_line().map_err(|error| Diagnostic::from_message(format!("line {}: {error}", index + 1)))? {
            let Some(encoding) = encoding else { reject!("its header has no `format`") };
            // Every value takes at least a byte.
            let value_count = header.elements.iter().fold(0usize, |sum, element| {
                sum.saturating_add(element.count.saturating_mul(element.properties.len().max(1)))
            });
            if value_count > bytes.len() - offset {
                reject!(
                    "its header counts {value_count} values, and {} bytes follow; is it truncated?",
                    bytes.len() - offset
                );
            }
            return Ok((header, ValueReader { bytes, offset, encoding, line_end }));
        }
    }
    reject!("its header has no `end_header`; is it truncated?")
}

impl ValueReader<'_> {
    /// Returns where the latest value ended, for an error message.
    #[cold]
    pub(super) fn format_position(&self) -> String {
        match self.encoding {
            Encoding::Ascii => {
                format!("line {}", 1 + memchr::memchr_iter(self.line_end, &self.bytes[..self.offset]).count())
            }
            _ => format!("byte {}", self.offset),
        }
    }

    #[inline]
    fn read_array<const N: usize>(&mut self) -> Result<[u8; N], Diagnostic> {
        let Some(&(mut array)) = self.bytes[self.offset..].first_chunk::<N>() else {
            reject!("the data ends early; is it truncated?")
        };
        self.offset += N;
        if self.encoding == Encoding::BigEndian {
            array.reverse();
        }
        Ok(array)
    }

    fn parse_value(&mut self) -> Result<f64, Diagnostic> {
        let rest = self.bytes[self.offset..].trim_ascii_start();
        let token = rest.split(u8::is_ascii_whitespace).next().unwrap_or_default();
        self.offset = self.bytes.len() - rest.len() + token.len();
        match str::from_utf8(token).ok().and_then(|text| text.parse().ok()) {
            Some(value) => Ok(value),
            None if token.is_empty() => reject!("the data ends early; is it truncated?"),
            None => reject!("`{}` is not a number", token[..token.len().min(40)].escape_ascii()),
        }
    }

    #[inline]
    pub(super) fn read_value(&mut self, value_type: ScalarType) -> Result<f64, Diagnostic> {
        Ok(match value_type {
            _ if self.encoding == Encoding::Ascii => self.parse_value()?,
            ScalarType::I8 => i8::from_le_bytes(self.read_array()?).into(),
            ScalarType::U8 => u8::from_le_bytes(self.read_array()?).into(),
            ScalarType::I16 => i16::from_le_bytes(self.read_array()?).into(),
            ScalarType::U16 => u16::from_le_bytes(self.read_array()?).into(),
            ScalarType::I32 => i32::from_le_bytes(self.read_array()?).into(),
            ScalarType::U32 => u32::from_le_bytes(self.read_array()?).into(),
            ScalarType::F32 => f32::from_le_bytes(self.read_array()?).into(),
            ScalarType::F64 => f64::from_le_bytes(self.read_array()?),
        })
    }
}
