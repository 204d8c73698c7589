// A model's parameters. Fixed ones are constants in upper case; the others are members of `params`.

#template Parameters
#for constant in constants
const ${constant.name}: ${constant.type} = ${constant.value};
#endfor

struct TeemParams {
#for member in members
    ${member.name}: ${member.type},
#endfor
    teem_end: u32,
}

@group(0) @binding(${params}) var<uniform> params: TeemParams;

#template TextParameter
const ${name|upper}_LENGTH = ${length}u;

fn ${name}_character(index: u32) -> u32 {
    let clamped = min(index, ${length}u);
    return params.teem_${name}[clamped / 4u][clamped % 4u];
}
