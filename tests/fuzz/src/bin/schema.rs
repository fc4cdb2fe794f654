//! Any file is refused with a report, or gives every output; the Rust output is Rust.

#![no_main]

use lobby_schema::{Output, Schema};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let schema = match Schema::parse("fuzz.yaml", bytes) {
        Ok(schema) => schema,
        Err(error) => return assert!(error.to_string().contains("fuzz.yaml"), "{error}"),
    };
    syn::parse_file(&schema.render(Output::RUST).unwrap()).unwrap();
    for &output in Output::ALL {
        let render = || schema.render(output).map_err(|error| error.to_string());
        assert_eq!(render(), render());
    }
});
