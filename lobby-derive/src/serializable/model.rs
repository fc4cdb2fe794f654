//! The struct as the user wrote it. It keeps their tokens, so that errors underline them.

use quote::format_ident;
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::{Attribute, Data, DeriveInput, Fields, Ident, LitBool, LitInt, Path, Type};

use crate::errors::Errors;
use crate::runtime;

pub(super) struct Object<'a> {
    pub input: &'a DeriveInput,
    pub runtime: Path,
    pub id: Option<LitInt>,
    pub standalone: bool,
    pub headers: Vec<Field<'a>>,
    pub fields: Vec<Field<'a>>,
    /// False after a mistake that may be why the ID or the header seems to be missing.
    pub understood: bool,
}

pub(super) struct Field<'a> {
    pub source: &'a syn::Field,
    pub name: &'a Ident,
    pub max_len: Option<LitInt>,
    /// The word `header` in its attribute.
    pub header_mark: Option<Path>,
}

/// What a field's type looks like. It decides only how its methods are spelt in the docs, and
/// whether `x_mut` would be of any use. What it does on the wire is up to its `Field` impl.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Looks {
    Scalar,
    Text,
    Other,
}

impl<'a> Object<'a> {
    pub(super) fn parse(input: &'a DeriveInput, errors: &mut Errors) -> Self {
        let (mut id, mut standalone, mut runtime) = (None, None, None);
        parse_attributes(&input.attrs, errors, |meta| match key(&meta).as_str() {
            "id" => once(&mut id, meta.value()?.parse()?, &meta),
            "standalone" => once(&mut standalone, meta.value()?.parse::<LitBool>()?.value, &meta),
            "crate" => once(&mut runtime, runtime::parse_path(&meta)?, &meta),
            _ => Err(unknown(&meta, "a struct takes `id`, `standalone` and `crate`")),
        });
        let (mut headers, mut fields): (Vec<_>, Vec<_>) = named_fields(input, errors)
            .into_iter()
            .filter_map(|field| Field::parse(field, errors))
            .partition(|field| field.header_mark.is_some());
        if headers.is_empty() {
            // `check` asks for the missing attribute. As a field it would add a second error.
            headers.extend(fields.extract_if(.., |field| field.looks_like_a_header()).take(1));
        }
        Self {
            input,
            runtime: runtime.unwrap_or_else(runtime::default_path),
            id,
            standalone: standalone.unwrap_or(true),
            headers,
            fields,
            understood: errors.count() == 0,
        }
    }

    /// The dirty flag's integer, if the header is spelt as one.
    pub(super) fn flag_type(&self) -> Option<Ident> {
        let segment = last_segment(&self.headers.first()?.source.ty)?;
        match &segment.arguments {
            _ if segment.ident != "Header" => None,
            syn::PathArguments::None => Some(format_ident!("u8")),
            syn::PathArguments::AngleBracketed(list) => match Vec::from_iter(&list.args)[..] {
                [syn::GenericArgument::Type(flags)] => Some(last_segment(flags)?.ident.clone())
                    .filter(|flags| ["u8", "u16", "u32", "u64"].iter().any(|name| flags == name)),
                _ => None,
            },
            _ => None,
        }
    }
}

impl<'a> Field<'a> {
    fn parse(source: &'a syn::Field, errors: &mut Errors) -> Option<Self> {
        let (mut max_len, mut header_mark) = (None, None);
        parse_attributes(&source.attrs, errors, |meta| match key(&meta).as_str() {
            "header" => once(&mut header_mark, meta.path.clone(), &meta),
            "max_len" => once(&mut max_len, meta.value()?.parse()?, &meta),
            _ => Err(unknown(&meta, "a field takes `header` and `max_len`")),
        });
        Some(Self { source, name: source.ident.as_ref()?, max_len, header_mark })
    }

    pub(super) fn looks(&self) -> Looks {
        let name = last_segment(&self.source.ty).map(|segment| segment.ident.to_string());
        match name.as_deref().unwrap_or_default() {
            "i8" | "i16" | "i32" | "i64" | "u8" | "u16" | "u32" | "u64" | "f32" | "f64"
            | "bool" => Looks::Scalar,
            "SocketAddr" if self.is_from(&["std", "core"]) => Looks::Scalar,
            "String" if self.is_from(&["std", "alloc"]) => Looks::Text,
            "Text" if self.is_from(&["lobby_protocol"]) => Looks::Text,
            _ => Looks::Other,
        }
    }

    fn looks_like_a_header(&self) -> bool {
        last_segment(&self.source.ty).is_some_and(|segment| segment.ident == "Header")
    }

    /// A bare `Text` or `String` may be the user's own message, so only a path is believed.
    fn is_from(&self, crates: &[&str]) -> bool {
        let root = path_of(&self.source.ty).and_then(|path| path.segments.first());
        root.is_some_and(|root| crates.iter().any(|name| root.ident == name))
    }

    pub(super) fn setter(&self) -> Ident {
        format_ident!("set_{}", self.name.unraw(), span = self.name.span())
    }

    /// `x_mut`, unless the type plainly has no parts to edit.
    pub(super) fn editor(&self) -> Option<Ident> {
        let name = format_ident!("{}_mut", self.name.unraw(), span = self.name.span());
        (self.looks() == Looks::Other).then_some(name)
    }
}

fn last_segment(ty: &Type) -> Option<&syn::PathSegment> {
    path_of(ty)?.segments.last()
}

/// Looks through the invisible brackets that `macro_rules!` puts around a type.
fn path_of(ty: &Type) -> Option<&Path> {
    match ty {
        Type::Path(ty) => Some(&ty.path),
        Type::Group(group) => path_of(&group.elem),
        _ => None,
    }
}

fn named_fields<'a>(input: &'a DeriveInput, errors: &mut Errors) -> Vec<&'a syn::Field> {
    const NEEDS: &str = "`Serializable` needs a struct with named fields";
    match &input.data {
        Data::Struct(data) => match &data.fields {
            Fields::Named(fields) => return fields.named.iter().collect(),
            Fields::Unnamed(fields) => errors.at(fields, format!("{NEEDS}, not a tuple struct")),
            Fields::Unit => errors.at(&input.ident, format!("{NEEDS}, if only the header")),
        },
        Data::Enum(data) => errors.at(
            data.enum_token,
            format!(
                "{NEEDS}, not an enum; use `#[wire_enum(u8)]` for a set of values, \
                 or `#[derive(Protocol)]` for a set of messages"
            ),
        ),
        Data::Union(data) => errors.at(data.union_token, format!("{NEEDS}, not a union")),
    }
    Vec::new()
}

fn parse_attributes(
    attributes: &[Attribute],
    errors: &mut Errors,
    mut parse: impl FnMut(ParseNestedMeta<'_>) -> syn::Result<()>,
) {
    for attribute in attributes.iter().filter(|a| a.path().is_ident("serializable")) {
        errors.keep(attribute.parse_nested_meta(&mut parse));
    }
}

fn key(meta: &ParseNestedMeta<'_>) -> String {
    Vec::from_iter(meta.path.segments.iter().map(|segment| segment.ident.to_string())).join("::")
}

fn once<T>(slot: &mut Option<T>, value: T, meta: &ParseNestedMeta<'_>) -> syn::Result<()> {
    if slot.is_some() {
        let message = format!("`{}` is given twice; remove one", key(meta));
        return Err(syn::Error::new_spanned(&meta.path, message));
    }
    *slot = Some(value);
    Ok(())
}

fn unknown(meta: &ParseNestedMeta<'_>, known: &str) -> syn::Error {
    syn::Error::new_spanned(&meta.path, format!("unknown attribute `{}`; {known}", key(meta)))
}
