//! The `half` crate knows no GPU, and converts in software there. The hardware rounds the same way.

use anyhow::Result;

use crate::llvm::Module;

/// The crate's functions, and what replaces each.
const CONVERSIONS: [(&str, &str); 3] = [
    (
        "half::binary16::arch::f16_to_f32_fallback",
        "float @NAME(i16 %x) { %h = bitcast i16 %x to half  %y = fpext half %h to float  ret float %y }",
    ),
    (
        "half::binary16::arch::f32_to_f16_fallback",
        "i16 @NAME(float %x) { %h = fptrunc float %x to half  %y = bitcast half %h to i16  ret i16 %y }",
    ),
    (
        "half::bfloat::convert::f32_to_bf16",
        "i16 @NAME(float %x) { %h = fptrunc float %x to bfloat  %y = bitcast bfloat %h to i16  ret i16 %y }",
    ),
];

pub fn bind(module: &Module) -> Result<()> {
    for (number, function) in
        module.functions().enumerate().filter(|(_, function)| function.name().contains("4half"))
    {
        if let Some((_, definition)) = CONVERSIONS.iter().find(|(path, _)| function.path() == *path)
        {
            let name = format!("__hip_convert_{number}");
            module.link_text(&format!("define {}", definition.replace("NAME", &name)))?;
            function.replace_uses_with(module.function(&name).expect("it was just linked"));
        }
    }
    Ok(())
}
