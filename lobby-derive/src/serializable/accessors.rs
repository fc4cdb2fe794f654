//! The methods that users call: `new`, and each field's getter, setter and editor.

use std::collections::HashSet;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;
use syn::ext::IdentExt;

use super::emit::as_field;
use super::model::{Field, Looks, Object};

struct Method {
    name: Ident,
    docs: TokenStream,
    signature: TokenStream,
    body: TokenStream,
}

pub(super) fn emit(object: &Object<'_>) -> TokenStream {
    block(object, methods(object))
}

/// The same methods without bodies, and no name twice.
pub(super) fn stubs(object: &Object<'_>) -> TokenStream {
    let mut seen = HashSet::new();
    let stubs = methods(object)
        .filter(|method| seen.insert(method.name.unraw()))
        .map(|method| Method { body: quote!(::core::unreachable!()), ..method });
    block(object, stubs)
}

fn block(object: &Object<'_>, methods: impl Iterator<Item = Method>) -> TokenStream {
    let (name, visibility) = (&object.input.ident, &object.input.vis);
    let methods = methods.map(|Method { name, docs, signature, body }| {
        quote!(#docs #[inline] #visibility fn #name #signature { #body })
    });
    quote! {
        #[automatically_derived]
        #[allow(dead_code, unused_variables, non_snake_case, clippy::all)]
        impl #name {
            #(#methods)*
        }
    }
}

fn methods<'a>(object: &'a Object<'_>) -> impl Iterator<Item = Method> + 'a {
    let of_fields = object.fields.iter().enumerate();
    let of_fields = of_fields.flat_map(|(index, field)| of_field(object, index, field));
    [constructor(object)].into_iter().chain(of_fields)
}

/// What a field's getter gives and its setter takes.
fn passed_as(object: &Object<'_>, field: &Field<'_>) -> (TokenStream, TokenStream) {
    let (ty, as_field) = (&field.source.ty, as_field(object, field));
    match field.looks() {
        Looks::Scalar => (quote!(#ty), quote!(#ty)),
        Looks::Text => (quote!(&str), quote!(&str)),
        Looks::Other => (quote!(#as_field::Ref<'_>), quote!(#as_field::Arg<'_>)),
    }
}

fn constructor(object: &Object<'_>) -> Method {
    let runtime = &object.runtime;
    let header = object.headers.first().map(|header| header.name);
    let names = Vec::from_iter(object.fields.iter().map(|field| field.name));
    let arguments = object.fields.iter().map(|field| passed_as(object, field).1);
    let types = object.fields.iter().map(|field| as_field(object, field));
    Method {
        name: Ident::new("new", proc_macro2::Span::call_site()),
        docs: quote!(#[doc = " An object with a fresh unique ID and every field dirty."]),
        signature: quote!((#(#names: #arguments),*) -> Self),
        body: quote! {
            let mut object = Self {
                #header: ::core::default::Default::default(),
                #(#names: #types::from_arg(#names),)*
            };
            #runtime::Serializable::mark_dirty(&mut object);
            object
        },
    }
}

fn of_field(object: &Object<'_>, index: usize, field: &Field<'_>) -> Vec<Method> {
    let (runtime, name, ty) = (&object.runtime, field.name, &field.source.ty);
    let header = object.headers.first().map(|header| header.name);
    let (index, as_field) = (Literal::usize_unsuffixed(index), as_field(object, field));
    let (gives, takes) = passed_as(object, field);
    let doc = |text: &str| {
        let text = text.replace("{}", &name.unraw().to_string());
        quote!(#[doc = #text])
    };
    let own_docs = Vec::from_iter(field.source.attrs.iter().filter(|a| a.path().is_ident("doc")));
    let getter = Method {
        name: name.clone(),
        docs: if own_docs.is_empty() { doc(" The field `{}`.") } else { quote!(#(#own_docs)*) },
        signature: quote!((&self) -> #gives),
        body: quote!(#as_field::get(&self.#name)),
    };
    let setter = Method {
        name: field.setter(),
        docs: doc(" Sets `{}`, and marks it dirty if that changes it."),
        signature: quote!((&mut self, value: #takes)),
        body: quote!(self.#header.note_change(#index, #as_field::set(&mut self.#name, value));),
    };
    let editor = field.editor().map(|editor| Method {
        name: editor,
        docs: doc(" Changes `{}` in place. Only what changes becomes dirty."),
        signature: quote!((&mut self) -> #runtime::Edit<'_, #ty>),
        body: quote!(#runtime::derived::edit(&mut self.#header, #index, &mut self.#name)),
    });
    [getter, setter].into_iter().chain(editor).collect()
}
