//! Derives `schema.json`, which editors read, from the model. Only tests build this module, so
//! that no build script has to compile schemars.

use std::borrow::Cow;
use std::path::Path;
use std::{env, fs};

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, json};
use similar::TextDiff;

use crate::yaml::Placed;
use crate::{Output, model};

impl<T: JsonSchema> JsonSchema for Placed<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn schema_id() -> Cow<'static, str> {
        format!("Placed<{}>", T::schema_id()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}

impl JsonSchema for model::Generate {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Generate".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let property = |output: &Output| {
            let description = format!("Where to write the {}.", output.description());
            let path = json!({ "description": description, "type": ["string", "null"] });
            (output.name().to_owned(), path)
        };
        let properties: Map<_, _> = Output::ALL.iter().map(property).collect();
        json_schema!({ "type": "object", "properties": properties, "additionalProperties": false })
    }
}

fn render() -> String {
    // Editors know draft 7 best. The format `int128` is no part of it.
    let settings = SchemaSettings::draft07()
        .with_transform(RecursiveTransform(|schema: &mut Schema| drop(schema.remove("format"))));
    let mut schema = settings.into_generator().into_root_schema_for::<model::File>().to_value();
    // The order of keys must not depend on which features of serde_json a build turns on.
    schema.sort_all_objects();
    format!("{schema:#}\n")
}

#[test]
fn the_checked_in_json_schema_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("schema.json");
    let new = render();
    if env::var_os("UPDATE_EXPECT").is_some() {
        fs::write(&path, &new).unwrap();
    }
    let old = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    assert!(
        old == new,
        "schema.json is stale; run `UPDATE_EXPECT=1 cargo test -p lobby-schema --lib`\n{}",
        TextDiff::from_lines(&old, &new).unified_diff()
    );
}
