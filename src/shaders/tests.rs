//! What every shader must satisfy to run, and to give the same bits, on GPUs that the tests never see.

use naga::{
    BinaryOperator, Expression, Function, Handle, Literal, Module, ScalarKind, Statement, TypeInner,
    back::{self, pipeline_constants::process_overrides},
    valid::{Capabilities, FunctionInfo, ModuleInfo, ValidationFlags, Validator},
};

use super::generated::SOURCES;

fn validated(name: &str, source: &str) -> (Module, ModuleInfo) {
    let module =
        naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(source)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::default())
        .validate(&module)
        .unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(source)));
    (module, info)
}

/// The names of the functions in which `is_fault` finds something.
fn faults(source: &str, is_fault: fn(&Module, &Function, &FunctionInfo) -> bool) -> Vec<String> {
    let (module, info) = validated("shader", source);
    let helpers = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let entries = module.entry_points.iter().enumerate().map(|(i, entry)| (&entry.function, info.get_entry_point(i)));
    helpers
        .chain(entries)
        .filter(|(function, info)| is_fault(&module, function, info))
        .map(|(function, _)| function.name.clone().unwrap())
        .collect()
}

fn uses_float(module: &Module, function: &Function, info: &FunctionInfo) -> bool {
    function
        .expressions
        .iter()
        .any(|(handle, _)| info[handle].ty.inner_with(&module.types).scalar_kind() == Some(ScalarKind::Float))
}

/// A constant, or masked or capped to 31.
fn is_safe_count(function: &Function, count: Handle<Expression>) -> bool {
    let is_31 = |mut limit: Handle<Expression>| {
        if let Expression::Splat { value, .. } = function.expressions[limit] {
            limit = value;
        }
        matches!(function.expressions[limit], Expression::Literal(Literal::U32(..=31)))
    };
    match &function.expressions[count] {
        Expression::Literal(_) | Expression::Constant(_) => true,
        Expression::Splat { value, .. } => is_safe_count(function, *value),
        Expression::Compose { components, .. } => components.iter().all(|&part| is_safe_count(function, part)),
        Expression::Binary { op: BinaryOperator::And, right, .. }
        | Expression::Math { fun: naga::MathFunction::Min, arg1: Some(right), .. } => is_31(*right),
        _ => false,
    }
}

fn shifts_unmasked(_: &Module, function: &Function, _: &FunctionInfo) -> bool {
    function.expressions.iter().any(|(_, expression)| matches!(expression, Expression::Binary { op: BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight, right, .. } if !is_safe_count(function, *right)))
}

/// naga makes every other signed operation wrap on Metal, but not this one.
fn takes_signed_dot(module: &Module, function: &Function, info: &FunctionInfo) -> bool {
    function.expressions.iter().any(|(handle, expression)| {
        matches!(expression, Expression::Math { fun: naga::MathFunction::Dot, .. })
            && info[handle].ty.inner_with(&module.types).scalar_kind() == Some(ScalarKind::Sint)
    })
}

fn stores_into_vector_by_index(module: &Module, function: &Function, info: &FunctionInfo) -> bool {
    fn any_store(block: &naga::Block, is_fault: &dyn Fn(Handle<Expression>) -> bool) -> bool {
        block.iter().any(|statement| match statement {
            Statement::Store { pointer, .. } => is_fault(*pointer),
            Statement::Block(block) => any_store(block, is_fault),
            Statement::If { accept: first, reject: second, .. }
            | Statement::Loop { body: first, continuing: second, .. } => {
                any_store(first, is_fault) || any_store(second, is_fault)
            }
            Statement::Switch { cases, .. } => cases.iter().any(|case| any_store(&case.body, is_fault)),
            _ => false,
        })
    }
    any_store(&function.body, &|pointer| {
        let Expression::Access { base, .. } = function.expressions[pointer] else { return false };
        let pointee = info[base].ty.inner_with(&module.types).pointer_base_type().unwrap();
        matches!(pointee.inner_with(&module.types), TypeInner::Vector { .. } | TypeInner::Matrix { .. })
    })
}

#[test]
fn the_lints_find_what_they_look_for() {
    assert_eq!(faults("fn a(x: u32) -> u32 { return u32(f32(x)); }", uses_float), ["a"]);
    assert_eq!(faults("fn e(x: vec2i) -> i32 { return dot(x, x); }", takes_signed_dot), ["e"]);
    assert_eq!(
        faults(
            "fn b(x: u32) -> u32 { return 1u << x; } fn c(x: u32) -> u32 { return 1u << (x & 31u); }",
            shifts_unmasked
        ),
        ["b"]
    );
    assert_eq!(
        faults("fn d(x: u32) { var v = vec2(0u); if x < 2u { v[x] = 1u; } }", stores_into_vector_by_index),
        ["d"]
    );
}

#[test]
fn no_generator_uses_a_float() {
    let generators: Vec<_> = SOURCES.iter().filter(|(name, _)| name.starts_with("generate/")).collect();
    assert!(generators.len() >= 7);
    generators.iter().for_each(|(name, source)| assert_eq!(faults(source, uses_float), [""; 0], "{name}"));
}

#[test]
fn shift_counts_are_masked_and_nothing_upsets_fxc_or_metal() {
    for (name, source) in SOURCES {
        assert_eq!(faults(source, shifts_unmasked), [""; 0], "{name}");
        assert_eq!(faults(source, takes_signed_dot), [""; 0], "{name}");
        assert_eq!(faults(source, stores_into_vector_by_index), [""; 0], "{name}");
    }
}

#[test]
fn every_entry_point_translates_to_spirv_msl_and_hlsl() {
    for (name, source) in SOURCES.iter().copied().chain([("bench", include_str!("../../shaders/bench/baselines.wgsl"))])
    {
        let (module, info) = validated(name, source);
        for (entry, setting) in module.entry_points.iter().flat_map(|entry| [(entry, 0.0), (entry, 1.0)]) {
            let overrides = module.overrides.iter().map(|(_, item)| item.name.clone().unwrap());
            let constants = overrides
                .map(|name| if name == "TILE" { (name, 4.0 + 4.0 * setting) } else { (name, setting) })
                .collect();
            let (module, info) =
                process_overrides(&module, &info, Some((entry.stage, &entry.name)), &constants).unwrap();
            assert!(back::spv::write_vec(&module, &info, &Default::default(), None).unwrap().len() > 50);
            let options = back::msl::Options { lang_version: (2, 1), ..Default::default() };
            let (_, translated) = back::msl::write_string(&module, &info, &options, &Default::default()).unwrap();
            assert!(translated.entry_point_names.iter().all(Result::is_ok), "{name}");
            let mut hlsl = String::new();
            let options = back::hlsl::Options { shader_model: back::hlsl::ShaderModel::V5_1, ..Default::default() };
            let translated =
                back::hlsl::Writer::new(&mut hlsl, &options, &Default::default()).write(&module, &info, None).unwrap();
            assert!(translated.entry_point_names.iter().all(Result::is_ok), "{name}");
        }
    }
}
